from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mendlink.sources.config import COMPUTED
from mendlink.sources.generators.bundled.navigation import tables_in
from mendlink.sources.generators.javascript import Literal, Script
from tests.support.documents import Scan

PIECES = "export default|import|from|const a =|function a|async|return|=>|"
PIECES += "(|)|()|[|]|{|}|{}|,|:|a|'b'|`c`|'|\\u|...|\n|as|define|require|."


@pytest.mark.parametrize(
    "source",
    [
        "module.exports = withA(withB({a: ['b']}), {c: 1})",
        "const c = {a: ['b']}\nsideEffect(c)\nexport default c",
        "export default defineConfig<Theme>({a: list()})\nfunction list(): Item[] { return ['b'] }",
        "const list = () => ['b']; export default {a: list()}",
        "export default {async a() { const b = 'b'; return [b] }}",
        "import d, {type T, x as y} from './m'\nexport default {a: [y]}",
        "export default {a: ['\\u0062']} satisfies Config",
    ],
)
def test_what_a_file_exports(source):
    assert Script(source, load=lambda *origin: "b" if origin == ("./m", "x") else COMPUTED).exported() == {"a": ["b"]}


def test_a_function_with_parameters_is_computed():
    assert Script("function f(x) { return 'b' }; export default {a: f(1)}").exported() == {"a": COMPUTED}


@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=25).map(" ".join))
def test_any_source_is_read_or_refused_and_literals_are_where_they_say(source):
    with suppress(ValueError):
        script = Script("export default " + source)
        for table in [*tables_in(script.exported()), *(call.options for call in script.calls("a"))]:
            texts = [each for each in [*table, *table.values()] if isinstance(each, Literal)]
            assert all(script.source.startswith(text, text.offset) for text in texts)


def test_a_sidebar_that_stands_for_billions_of_items_or_imports_itself_is_read(write):
    doubled = "".join(f"const a{n + 1} = [{{items: a{n}}}, {{items: a{n}}}];" for n in range(40))
    config = f"import me from './config.js'; const a0 = [{{link: '/gone'}}]; {doubled}"
    write({".vitepress/config.js": config + "export default {themeConfig: {nav: me, sidebar: a40}}", "a.md": ""})
    assert Scan().broken == ["/gone"]
