"""The shapes of usage object that providers and frameworks write, as a table."""

from itertools import product
from typing import NamedTuple


def _each(*choices: str) -> str:
    """Every name that is made of one word from each choice: "a b", ".x" gives "a.x b.x"."""
    return " ".join(map("".join, product(*map(str.split, choices))))


def _sums(starts: str, ends: str) -> str:
    """A sum for each start: "a. b.", "x y" gives "a.x+a.y b.x+b.y"."""
    return " ".join(_each(start, ends).replace(" ", "+") for start in starts.split())


def _in_any_tier(name: str) -> str:
    """LangChain puts a call's service tier before a count's name. A sum of calls can have all."""
    return f"{name} priority_{name} flex_{name}"


_MEDIA = "text audio image video document"
# OpenAI's details of the input. Its Agents SDK writes them in a list.
_DETAILS = "prompt_tokens_details. input_tokens_details. input_tokens_details.*."
_LITELLM_WRITES = "prompt_tokens_details.cache_creation_token_details."


class Shape(NamedTuple):
    """Where one kind of object has its counts. An object has the first shape that has its `signs`.

    Each count lists its names, and those that are not 0 must agree. `a.b` is a nested key, `a+b`
    a sum, and `*` any part of one key or any place in a list. A name also stands for its camelCase.
    """

    signs: str  # any one is enough
    input_includes_cache: bool | None  # None: only a total can tell
    output_includes_reasoning: bool = True  # unless a total shows otherwise
    total_shows_reasoning: bool = False  # reasoning may have no count but its part of the total
    includes_compactions: bool = False  # those that `iterations` lists
    writes_include_split: bool = True  # whether `cache_write` counts the tokens in `split_writes`
    input: str = "input_tokens"
    output: str = "output_tokens completion_tokens"
    cache_read: str = (
        _each(_DETAILS, "cached_tokens") + " cache_read_tokens cache_read_input_tokens"
        " prompt_cache_hit_tokens num_cached_tokens cached_tokens cached_input_tokens"
        " cached_prompt_text_tokens"
    )
    cache_write: str = (
        _each(_DETAILS, "cache_write_tokens cache_creation_tokens cache_creation_input_tokens")
        + " cache_write_tokens cache_creation_input_tokens"
    )
    # The writes whose lifetime is given, added up.
    split_writes: str = " ".join(
        [
            _sums("cache_creation.ephemeral_", "5m_input_tokens 1h_input_tokens"),
            _sums(f"{_LITELLM_WRITES}ephemeral_", _each("5m 30m 1h 12h", "_input_tokens")),
            _sums(_each(_DETAILS, "cache_write_tokens_details.ttl_"), "30m_tokens 12h_tokens"),
        ]
    )
    cache_write_1h: str = (
        "cache_write_1h_tokens cache_creation.ephemeral_1h_input_tokens"
        f" {_LITELLM_WRITES}ephemeral_1h_input_tokens"
    )
    cache_write_12h: str = (
        _each(_DETAILS, "cache_write_tokens_details.ttl_12h_tokens")
        + f" cache_write_12h_tokens {_LITELLM_WRITES}ephemeral_12h_input_tokens"
    )
    reasoning: str = (
        "completion_tokens_details.reasoning_tokens output_tokens_details.reasoning_tokens"
        " output_tokens_details.*.reasoning_tokens output_tokens_details.thinking_tokens"
        " output_reasoning_tokens reasoning_tokens thinking_tokens"
    )
    tool_use: str = "prompt_tokens_details.tool_use_tokens"  # may be in the total but not the input
    total: str = "total_tokens total"
    # Counts that change no cost: most are parts of those above. One that is named nowhere might.
    unbilled: str = (
        _each("*_tokens_details. *_tokens_details.cached_tokens_details.", _MEDIA, "_tokens")
        + " *_tokens_details.*_prediction_tokens prompt_tokens_details.*_requests"
        " prompt_tokens_details.initial_prompt_tokens prompt_cache_miss_tokens"
    )


_INTERACTIONS = Shape(
    "total_thought_tokens total_tool_use_tokens input_tokens_by_modality",
    input_includes_cache=True,
    output_includes_reasoning=False,
    input="total_input_tokens+total_tool_use_tokens",
    output="total_output_tokens",
    cache_read="total_cached_tokens",
    reasoning="total_thought_tokens",
    unbilled="*_tokens_by_modality.*.tokens initial_input_tokens",
)

SHAPES = {
    "Cohere": Shape(
        "billed_units",
        input_includes_cache=False,
        input="billed_units.input_tokens",
        output="billed_units.output_tokens",
        cache_read="",
        unbilled="cached_tokens tokens.*",
    ),
    "Gemini": Shape(
        "prompt_token_count",
        input_includes_cache=True,
        output_includes_reasoning=False,
        input="prompt_token_count+tool_use_prompt_token_count",
        output="candidates_token_count response_token_count",
        cache_read="cached_content_token_count",
        reasoning="thoughts_token_count",
        total="total_token_count",
        unbilled="*_details.*.token_count",
    ),
    "Gemini Interactions": _INTERACTIONS,
    # An engine's own sums can have these names, with another meaning.
    "Gemini Interactions, cut down": _INTERACTIONS._replace(
        signs="total_input_tokens", input_includes_cache=None
    ),
    "Bedrock": Shape(
        "inputTokens",
        input_includes_cache=False,
        cache_read="cacheReadInputTokens cacheReadInputTokenCount",
        cache_write="cacheWriteInputTokens cacheWriteInputTokenCount",
        split_writes="cacheDetails.*.5m.inputTokens+cacheDetails.*.1h.inputTokens",
        cache_write_1h="cacheDetails.*.1h.inputTokens",
    ),
    "xAI's SDK": Shape(
        "prompt_text_tokens cached_prompt_text_tokens",
        input_includes_cache=True,
        output_includes_reasoning=False,
        input="prompt_tokens",
        unbilled="prompt_text_tokens prompt_image_tokens",
    ),
    "OpenAI chat": Shape(
        "prompt_tokens",
        input_includes_cache=True,
        total_shows_reasoning=True,
        includes_compactions=True,  # LiteLLM has added them
        input="prompt_tokens input_tokens",
    ),
    "OpenAI Responses": Shape(
        _each("input_tokens_details. input_tokens_details.*.", "cached_tokens cache_write_tokens"),
        input_includes_cache=True,
    ),
    "LangChain": Shape(
        "input_token_details output_token_details",
        input_includes_cache=True,
        total_shows_reasoning=True,
        writes_include_split=False,
        cache_read=_sums("input_token_details.", _in_any_tier("cache_read")),
        cache_write=_sums("input_token_details.", _in_any_tier("cache_creation")),
        split_writes=_sums("input_token_details.ephemeral_", "5m_input_tokens 1h_input_tokens"),
        cache_write_1h="input_token_details.ephemeral_1h_input_tokens",
        reasoning=_sums("output_token_details.", _in_any_tier("reasoning")),
        unbilled=_each("*_token_details.", f"priority flex {_MEDIA}"),
    ),
    "Anthropic": Shape(
        "cache_read_input_tokens cache_creation_input_tokens cache_creation",
        input_includes_cache=False,
    ),
    "Inspect AI": Shape(
        "input_tokens_cache_read input_tokens_cache_write",
        input_includes_cache=False,
        cache_read="input_tokens_cache_read",
        cache_write="input_tokens_cache_write",
    ),
    # `details` repeats the provider's counts. Not `details.*`: an advisor's are in no other count.
    "Pydantic AI": Shape(
        "details input_audio_tokens output_audio_tokens cache_audio_read_tokens"
        " output_reasoning_tokens",
        input_includes_cache=True,
        unbilled=" ".join(
            [
                _each("input_ output_ cache_ details.", _MEDIA, "_*tokens"),
                _each("details.", "input output prompt cache compaction ephemeral tool_use", "*"),
                _each("details.", "reasoning thinking thoughts *_prediction", "_tokens"),
                "input_tool_tokens cache_write_5m_tokens",
            ]
        ),
    ),
    # Ours with a key added, or a framework's with keys left out.
    "undecided": Shape(
        "total_tokens requests tool_calls cached_tokens cached_input_tokens",
        input_includes_cache=None,
    ),
    "ours": Shape(
        "input_tokens output_tokens completion_tokens cache_read_tokens cache_write_tokens"
        " cache_write_1h_tokens cache_write_12h_tokens",
        input_includes_cache=False,
    ),
}
