import pytest

from placings.games.types import Usage
from placings.games.usage import read_usage

CACHED = {"cached_tokens": 30, "cache_write_tokens": 10}


@pytest.mark.parametrize(
    "raw",
    [
        {"input_tokens": 60, "output_tokens": 5, "cache_read_tokens": 30, "cache_write_tokens": 10},
        {"prompt_tokens": 100, "completion_tokens": 5, "prompt_tokens_details": CACHED},
        {"input_tokens": 100, "output_tokens": 5, "input_tokens_details": CACHED},
        {
            "input_tokens": "60",
            "output_tokens": 5.0,
            "cache_read_input_tokens": 30,
            "cache_creation_input_tokens": 10,
            "service_tier": "standard",
        },
    ],
    ids=["ours", "chat", "responses", "anthropic"],
)
def test_each_shape_gives_the_same_counts(raw):
    assert read_usage(raw) == (Usage(60, 5, 30, 10), None)


def test_no_tokens_are_no_usage_and_the_charge_is_kept_apart():
    assert read_usage({"prompt_tokens": 0, "completion_tokens": None, "cost": 0.5}) == (None, 0.5)


@pytest.mark.parametrize(
    "raw",
    [
        {"input_tokens": -1},
        {"input_tokens": 1.5},
        {"input_tokens": True},
        {"input_tokens": float("nan")},
        {"input_tokens": 10**400},
        {"output_tokens": "many"},
        {"prompt_tokens": 5, "prompt_tokens_details": CACHED},
        {"prompt_tokens": 5, "prompt_tokens_details": 3},
        {"in": 5, "out": 2},
    ],
)
def test_counts_that_cannot_be_right_are_refused(raw):
    with pytest.raises(ValueError, match="tokens"):
        read_usage(raw)
