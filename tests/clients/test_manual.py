import re

from tests.support.examples import example, paste


async def test_the_examples_print_what_their_comments_say(api, tmp_path):
    await api.new_tenant(id="demo")
    key = (await api.new_key("consume", "read")).key
    env = {"QUOTUM_ADDRESS": api.replica.grpc_address, "QUOTUM_API_KEY": key}
    program = example("docs/guides/clients.md", "with Client()") + example(
        "docs/guides/clients.md", "async with"
    )
    (tmp_path / "example.py").write_text(program)

    printed = await paste("python example.py 2>&1", tmp_path, env)

    assert printed.split() == re.findall(r"print\(.*  # (.+)", program) != []
