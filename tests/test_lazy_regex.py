import gc
import importlib
import re
from pathlib import Path

import pytest

import mendlink
from mendlink.lazy_regex import lazy_regex

PACKAGE = Path(mendlink.__file__).parent


def test_it_is_compiled_at_first_use_with_its_flags():
    malformed, word = lazy_regex("("), lazy_regex(r"a\w", re.I)
    assert word.findall("Ab ac") == ["Ab", "ac"] and word.sub("-", "Abc") == "-c"
    with pytest.raises(re.error):
        malformed.match("")


def test_every_lazy_pattern_is_valid_and_used_through_its_methods():
    lazy = type(lazy_regex(""))
    for path in PACKAGE.rglob("*.py"):
        if "import lazy_regex" in (code := path.read_text(encoding="utf-8")):
            module = importlib.import_module(".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts))
            given_to_re = re.findall(r"\bre\.\w+\(\s*(\w+)[,)]", code)
            assert not [name for name in given_to_re if isinstance(getattr(module, name, None), lazy)], path
    patterns = [each for each in gc.get_objects() if type(each) is lazy and each.pattern != "("]
    assert len(patterns) > 100 and all(pattern.groups >= 0 for pattern in patterns)
