import pytest
from hypothesis import given
from hypothesis import strategies as st

import placings
from placings.games.names import slug


def names(board):
    return sorted(row.player for row in board.players)


def test_case_spacing_and_unicode_form_make_no_new_player():
    spellings = ["Zoë Lee", "ZOË LEE", "Zoe\u0308\u00a0 Lee ", "zoë lee\u200b", "Zoë Lee"]
    board = placings.rate([[name, "kit"] for name in spellings], anchor="zoë  lee")
    assert names(board) == ["Zoë Lee", "kit"]
    assert board.document.run.settings.anchor == "Zoë Lee"


def test_aliases_rename_and_the_anchor_follows():
    games = [["gpt5", "x"], ["OpenAI/GPT-5", "x"]]
    board = placings.rate(games, aliases={"GPT-5": ["gpt5", "openai/gpt-5"]}, anchor="gpt5")
    assert [(p.player, p.games) for p in board.players if p.rating == 1500] == [("GPT-5", 2)]


def test_an_alias_cannot_stand_for_two_players():
    with pytest.raises(placings.PlacingsError, match="'x' stands for both 'a' and 'b'"):
        placings.rate([["a", "b"]], aliases={"a": ["x"], "b": ["x"]})


def test_an_unknown_anchor_suggests_near_names():
    with pytest.raises(placings.PlacingsError, match=r"'basline' is in no game\n.*'baseline'"):
        placings.rate([["baseline", "atlas"]], anchor="basline")


@given(st.sets(st.text("aA1 -_.#+/é", min_size=1, max_size=4), min_size=30))
def test_slugs_never_collide_even_where_letter_case_is_ignored(texts):
    slugs = {slug(text).lower() for text in texts}
    assert len(slugs) == len(texts)
    assert all(s[0].isalnum() and s[-1].isalnum() and "/" not in s for s in slugs)


def test_a_slug_does_not_change_when_someone_else_joins():
    alone = placings.rate([["C++", "Claude 3.5"]]).standing_of
    joined = placings.rate([["C#", "C++", "claude-3.5", "Claude 3.5", "CON"]]).standing_of
    assert all(joined[name].slug == row.slug for name, row in alone.items())
    assert (joined["claude-3.5"].slug, joined["Claude 3.5"].slug) == ("claude-3.5", "claude_3.5")
    assert joined["CON"].slug.startswith("con--")


def test_aliases_typed_without_brackets_are_not_taken_for_one_name():
    with pytest.raises(placings.PlacingsError, match=r"brackets: \[gpt5, gpt_5\]"):
        placings.rate([["gpt5", "x"]], aliases={"GPT-5": "gpt5, gpt_5"})
