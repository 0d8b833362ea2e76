"""What is kept of a release, in a folder named after its version."""

import hashlib
import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from quotum.base.schema.migrate import MIGRATIONS
from quotum.base.schema.scripts import ROUTINES
from tests.support.examples import ROOT

FOLDER = Path(__file__).parent
# Stands for the partner's address, so that a restored database delivers only where a test says.
PARTNER_URL = "http://partner.invalid"


@dataclass(frozen=True)
class Release:
    folder: Path

    def __str__(self):
        return self.folder.name

    def read(self, name, partner_url=PARTNER_URL):
        text = (self.folder / name).read_text().replace(PARTNER_URL, partner_url)
        return json.loads(text) if name.endswith(".json") else text

    @property
    def names(self):
        """With those of its supplement, which has what its code did and its record missed."""
        names = names_from_text(self.read("names.txt"))
        for supplement in FOLDER.glob(f"{self}-supplement.txt"):
            for title, more in names_from_text(supplement.read_text()).items():
                for name, facts in more.items():
                    names[title].setdefault(name, []).extend(facts)
        return names


RELEASES = [Release(path.parent) for path in sorted(FOLDER.glob("*/dump.sql"))]


def names_as_text(sections):
    def line(name, facts):
        return f"{name}: {'; '.join(facts)}\n" if facts else f"{name}\n"

    return "\n".join(
        f"[{title}]\n" + "".join(line(*each) for each in names.items())
        for title, names in sections.items()
    )


def names_from_text(text):
    sections = (block.splitlines() for block in text.split("\n\n"))
    return {title.strip("[]"): dict(map(_name_and_facts, lines)) for title, *lines in sections}


def _name_and_facts(line):
    name, _, facts = line.partition(": ")
    return name, facts.split("; ") if facts else []


def buf(*arguments, cwd=ROOT):
    command = [Path(sys.executable).with_name("buf"), *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def migration_digests(migrations=MIGRATIONS):
    versions = migrations / "versions"
    return {
        str(path.relative_to(versions)): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in sorted(versions.rglob("*"))
        if path.suffix in (".py", ".sql")
    }


def routines_digest(routines=ROUTINES):
    """Lines of comment, and layout, do not count."""
    text = "".join(path.read_text() for path in routines)
    words = re.sub(r"(?m)^\s*--.*", "", text).split()
    return hashlib.sha256(" ".join(words).encode()).hexdigest()


def rewritten_migrations(recorded, present):
    """A file that is added to a released revision would never run on that release's database."""
    names = {*recorded["migrations"], *(n for n in present if n[:4] <= recorded["revision"])}
    return sorted(name for name in names if recorded["migrations"].get(name) != present.get(name))
