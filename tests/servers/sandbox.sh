# Bubblewrap, and a system Python with pip, for the code tools. Landlock comes with the kernel.
apt_install bubblewrap python3 python3-pip
