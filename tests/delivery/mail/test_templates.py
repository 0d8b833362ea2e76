from datetime import date

import pytest

from quotum.base.errors import Invalid
from quotum.delivery.mail.templates import Letter, Templates
from tests.support.examples import example

TEXT = "Olá {{ name }}\n\nAté {{ date }}.\n"


def templates(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Templates(folder)


def render(found, locale, letter=Letter.DUNNING, name="Ana"):
    return found.render(letter, locale, day=date(2027, 3, 1), tenant_id="t", name=name, plan="Pro")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("pt-BR/dunning.txt", "\ufeff" + TEXT.replace("\n", "\r\n")),
        ("pt-BR/dunning.txt", TEXT.replace("\n", "\r")),
        ("pt-BR/dunning.txt", "{# A note #}\n" + TEXT.replace("\n\n", " \n \n\n")),
        ("pt-BR/dunning.txt", f"Subject: {TEXT}"),
        ("pt_br/Dunning.TXT", TEXT),
        ("pt/dunning.txt", TEXT),
    ],
)
def test_an_operators_template_replaces_quotums_however_it_was_saved(tmp_path, name, content):
    found = templates(tmp_path, {name: content})

    assert render(found, "pt-BR") == ("Olá Ana", "Até 1 de março de 2027.\n")
    assert "período de teste" in render(found, "pt-BR", Letter.TRIAL_WARNING)[0]


def test_a_folder_mounted_from_a_configmap_is_read(tmp_path):
    (tmp_path / "..data").symlink_to("..2027_01_15")
    (tmp_path / "en").symlink_to("..data/en")

    found = templates(tmp_path, {"..2027_01_15/en/dunning.txt": TEXT, ".DS_Store": b"\xff"})

    assert render(found, "en")[0] == "Olá Ana"


def test_a_tenant_gets_its_locale_or_else_its_language_or_else_english(tmp_path):
    own = Templates(None)
    found = templates(tmp_path, {f"{n}/dunning.txt": f"{n}\n\nText" for n in ("es-MX", "pt-PT")})

    assert render(own, "pt-PT") == render(own, "pt") == render(found, "pt-BR") != render(own, "en")
    assert [render(found, locale)[0] for locale in ("pt-PT", "es-AR")] == ["pt-PT", "es-MX"]
    assert render(found, "zz") == render(found, "en-GB") == render(own, "en")


def test_a_name_is_never_run_as_a_template_and_cannot_leave_the_subject(tmp_path):
    found = templates(tmp_path, {"en/dunning.txt": TEXT})

    assert render(found, "en", name="{{ 7 * 7 }}\n\n\u2028& Co")[0] == "Olá {{ 7 * 7 }} & Co"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("en/dunning.txt", TEXT.encode("cp1252"), "not UTF-8"),
        ("en/dunning.txt", TEXT.encode("utf-16"), "not UTF-8"),
        ("en/dunning.txt", "Hi\n\nText".encode("utf-16-le"), "control character on line 1"),
        ("en/dunning.txt", "Hi\n\n\x1b[32mText", "control character on line 3"),
        ("en/dunning.txt", "", "needs a subject"),
        ("en/dunning.txt", "A subject that was\nwrapped\n\nText", "on one line"),
        ("en/dunning.txt", "Hi\n\n{{ name", "line 3"),
        ("en/dunning.txt", "Hi\n\n{% if plan == 'Max' %}{{ nmae }}{% endif %}.", "mean 'name'"),
        ("en/dunning.txt", "Hi\n\n{{ name.split()[0] }}", "cannot be filled in"),
        ("en/dunning.txt", "Hi\n\n{{ date + 1 }}", "cannot be filled in"),
        ("en/dunning.html", TEXT, "dunning.txt"),
        ("en/duning.txt", TEXT, "dunning.txt"),
        ("dunning.txt", TEXT, "LOCALE/"),
        ("english/dunning.txt", TEXT, "names no locale"),
        ("pt_BR/dunning.txt", TEXT, "twice"),
    ],
)
def test_a_template_that_would_be_misread_is_refused_at_the_start(tmp_path, name, content, cause):
    with pytest.raises(Invalid, match=f"QUOTUM_MAIL_TEMPLATES: {name} .*{cause}"):
        templates(tmp_path, {"pt-BR/dunning.txt": TEXT, name: content})


def test_the_manuals_template_works(tmp_path):
    found = templates(tmp_path, {"es/dunning.txt": example("docs/operating/mail.md", "Hola")})

    assert "1 de marzo de 2027" in render(found, "es-AR")[1]
