# The Python libraries that the math tools are compared with.
pip_install numpy pint
