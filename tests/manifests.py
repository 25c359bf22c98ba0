"""Answers the questions of packaging.sh from the output of `cargo metadata`, on standard input."""

import json
import re
import sys
from typing import Any

Package = dict[str, Any]


def avoids_gpl(expression: str) -> bool:
    """Whether an SPDX expression can be met without a licence of the GPL family.

    >>> [avoids_gpl(e) for e in ("MIT", "GPL-2.0+/MIT", "ISC AND (MIT OR GPL-3.0)", "GPL-2.0 AND ISC OR MIT")]
    [True, True, True, True]
    >>> [avoids_gpl(e) for e in ("AGPL-3.0", "(MIT OR ISC) AND GPL-2.0", "GPL-2.0 WITH Classpath-exception-2.0")]
    [False, False, False]
    """
    while group := re.search(r"\(([^()]*)\)", expression):
        verdict = "permissive" if avoids_gpl(group[1]) else "GPL"
        expression = expression.replace(group[0], verdict)
    # AND and WITH bind more tightly than OR, which old manifests write as a slash.
    return any("GPL" not in choice.upper() for choice in re.split(r"\sOR\s|/", expression))


def check_licences(packages: list[Package]) -> None:
    faults = [
        f"{package['name']} {package['version']}: {package['license'] or 'no licence expression'}"
        for package in packages
        if not package["license"] or not avoids_gpl(package["license"])
    ]
    if faults:
        sys.exit("packaging: these licences are not accepted:\n" + "\n".join(faults))
    print(f"licences: none of {len(packages)} crates needs the GPL or AGPL")


def print_features(packages: list[Package], name: str) -> None:
    (package,) = (package for package in packages if package["name"] == name)
    print(*(feature for feature in package["features"] if feature != "default"))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["licences"]:
            check_licences(json.load(sys.stdin)["packages"])
        case ["features", name]:
            print_features(json.load(sys.stdin)["packages"], name)
        case _:
            sys.exit("usage: manifests.py licences | features PACKAGE")
