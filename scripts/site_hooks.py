"""MkDocs hooks that make a site of pages which are written to be read in the repository.

Each file or folder outside docs/ that a page links to becomes a page too, under repository/.
"""

import posixpath
import re
import subprocess
from functools import cache
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page
from pygments.lexers import find_lexer_class_for_filename

ROOT = Path(__file__).parent.parent
OUTSIDE = "repository/"
# Code is matched first, so that what looks like a link inside it is passed over.
LINK = re.compile(
    r"(?P<code>`+).*?(?P=code)|(?P<lead>\]\(|<img src=\")(?![a-z]+:|/)(?P<path>[^\s#)\"]+)",
    re.DOTALL,
)
NOT_SEARCHED = "---\nsearch: {exclude: true}\nhide: [toc]\n---\n"


@cache
def tracked() -> frozenset[str]:
    """With the files that are new, but without those that git ignores."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    return frozenset(name for name in names if (ROOT / name).is_file())


def within(folder: str) -> list[str]:
    return sorted(name for name in tracked() if name.startswith(f"{folder}/"))


def site_path(path: str) -> str:
    if path.startswith("docs/"):
        return path.removeprefix("docs/")
    if path == "docs":
        return "index.md"
    # Static hosts often refuse names that begin with a dot.
    return re.sub(r"/\.", "/_", OUTSIDE + path.removesuffix(".md")) + ".md"


def resolve(page: str, link: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), link))


def markdown_of(path: str) -> str:
    if path not in tracked():
        links = (posixpath.relpath(name, posixpath.dirname(path) or ".") for name in within(path))
        return f"{NOT_SEARCHED}# {path}/\n\n" + "".join(f"- [`{e}`]({e})\n" for e in links)
    text = (ROOT / path).read_text("utf-8", "replace")
    if path.endswith(".md"):
        return text
    lexer = find_lexer_class_for_filename(path)
    language = lexer.aliases[0] if lexer and lexer.aliases else "text"
    fence = "`" * (3 + max(map(len, re.findall("`+", text)), default=0))
    return f"{NOT_SEARCHED}# `{path}`\n\n{fence}{language}\n{text}\n{fence}\n"


def on_config(config: MkDocsConfig) -> None:
    """Each heading of the index is a section, and each item that opens with a link is a page."""
    tracked.cache_clear()
    config.nav = [{"Contents": "index.md"}]
    for section in (ROOT / "docs/index.md").read_text("utf-8").split("\n## ")[1:]:
        items = re.findall(r"^- \[(.+?)\]\((.+?)\)", section, re.MULTILINE)
        pages = [{title: site_path(resolve("docs/index.md", link))} for title, link in items]
        config.nav.append({section.partition("\n")[0]: pages})


def on_files(files: Files, config: MkDocsConfig) -> None:
    unread = list(files.documentation_pages())
    for file in unread:
        file.repository_path = f"docs/{file.src_uri}"
    while unread:
        page = unread.pop()
        for link in filter(None, (each["path"] for each in LINK.finditer(page.content_string))):
            path = resolve(page.repository_path, link)
            # MkDocs itself reports a link that leads nowhere.
            if site_path(path) in files.src_uris or not (path in tracked() or within(path)):
                continue
            file = File.generated(
                config,
                site_path(path),
                content=markdown_of(path),
                inclusion=InclusionLevel.NOT_IN_NAV,
            )
            file.repository_path = path
            files.append(file)
            unread.append(file)


def on_page_markdown(markdown: str, page: Page, config: MkDocsConfig, files: Files) -> str:
    def relink(found: re.Match[str]) -> str:
        if found["code"]:
            return found[0]
        target = site_path(resolve(page.file.repository_path, found["path"]))
        return found["lead"] + posixpath.relpath(
            target, posixpath.dirname(page.file.src_uri) or "."
        )

    return LINK.sub(relink, markdown)
