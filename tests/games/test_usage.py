"""Usage objects, from the games file to a cost. All are invented, but for the recorded ones.

Those in sdk_usage.json are invented calls, as the SDK and version named beside each wrote them.
"""

import dataclasses
import json
import re
from pathlib import Path
from types import SimpleNamespace

import msgspec
import pytest
from click.testing import CliRunner

import placings
from placings.cli import main
from tests.folders import fill
from tests.harvest.yards import Yard, lines, match

PRICES = {
    "m": {"input": 3, "output": 15, "cache_read": 0.3, "cache_write": 3.75},
    "wise": {"input": 10, "output": 50},
}
IN_OUT = {"input_tokens": 1000, "output_tokens": 500}
CHAT = {"prompt_tokens": 10_000, "completion_tokens": 500}
# One call, which each shape below reports in its own way, with or without its cache writes.
READS = {**IN_OUT, "cache_read_tokens": 9000}
WRITES = {**IN_OUT, "cache_read_tokens": 8000, "cache_write_tokens": 1000}
HOUR = {**WRITES, "cache_write_1h_tokens": 400}
DOLLARS = [
    ({**HOUR, "input_tokens": 500}, 0.0015 + 0.0075 + 0.0024 + 0.00225 + 0.0024),
    (READS, 0.003 + 0.0075 + 0.0027),
    (WRITES, 0.003 + 0.0075 + 0.0024 + 0.00375),
    (HOUR, 0.003 + 0.0075 + 0.0024 + 0.00225 + 0.0024),
]
CACHED = {"cached_tokens": 8000, "cache_write_tokens": 1000}
ANTHROPIC = {**IN_OUT, "cache_read_input_tokens": 8000, "cache_creation_input_tokens": 1000}
BY_TTL = {"ephemeral_5m_input_tokens": 600, "ephemeral_1h_input_tokens": 400}
INCLUSIVE = {"input_tokens": 10_000, "output_tokens": 500, "total_tokens": 10_500}
ADVISED = {
    **IN_OUT,
    "iterations": [
        {"type": "message", "input_tokens": 400, "output_tokens": 300},
        {"type": "advisor_message", "model": "wise", "input_tokens": 2000, "output_tokens": 100},
        {"type": "message", "input_tokens": 600, "output_tokens": 200},
    ],
}
SHAPES = {
    "ours": (WRITES, WRITES),
    "ours, with a key of the engine's": ({**WRITES, "seconds": 3}, WRITES),
    "ours, with a total": ({**WRITES, "total_tokens": 10_500}, WRITES),
    "ours, for an hour": (HOUR, HOUR),
    "chat": ({**CHAT, "prompt_tokens_details": CACHED}, WRITES),
    "chat, with reasoning in its output": (
        {
            **CHAT,
            "prompt_tokens_details": CACHED,
            "completion_tokens_details": {"reasoning_tokens": 300},
            "total_tokens": 10_500,
        },
        WRITES,
    ),
    "Responses": ({**INCLUSIVE, "input_tokens_details": CACHED}, WRITES),
    "Anthropic": ({**ANTHROPIC, "input_tokens": "1000", "output_tokens": 500.0}, WRITES),
    "Anthropic, for an hour": ({**ANTHROPIC, "cache_creation": BY_TTL}, HOUR),
    "Anthropic, compacted": (
        {
            "input_tokens": 900,
            "output_tokens": 50,
            "iterations": [
                {**ANTHROPIC, "type": "compaction", "input_tokens": 100, "output_tokens": 450},
                {"type": "message", "input_tokens": 900, "output_tokens": 50},
            ],
        },
        WRITES,
    ),
    "Pydantic AI": ({**WRITES, "input_tokens": 10_000, "details": {}, "requests": 4}, WRITES),
    "Pydantic AI, for an hour": ({**HOUR, "input_tokens": 10_000, "input_audio_tokens": 0}, HOUR),
    "our names, with the cache in the input": ({**WRITES, **INCLUSIVE}, WRITES),
    "LangChain": (
        {**INCLUSIVE, "input_token_details": {"cache_read": 8000, "cache_creation": 1000}},
        WRITES,
    ),
    "LangChain, for an hour": (
        {**INCLUSIVE, "input_token_details": {"cache_read": 8000, "cache_creation": 0, **BY_TTL}},
        HOUR,
    ),
    "LangChain, in a tier": (
        {**INCLUSIVE, "input_token_details": {"flex_cache_read": 9000, "flex": 1000}},
        READS,
    ),
    "xAI": (
        {
            "prompt_tokens": 10_000,
            "completion_tokens": 200,
            "total_tokens": 10_500,
            "prompt_tokens_details": {"cached_tokens": 9000},
            "completion_tokens_details": {"reasoning_tokens": 300},
        },
        READS,
    ),
    "Gemini, as OpenAI": (
        {
            "prompt_tokens": 10_000,
            "completion_tokens": 200,
            "total_tokens": 10_500,
            "prompt_tokens_details": {"cached_tokens": 9000},
        },
        READS,
    ),
    "Mistral": ({**CHAT, "num_cached_tokens": 9000, "total_tokens": 10_500}, READS),
    "Gemini": (
        {
            "promptTokenCount": 9900,
            "toolUsePromptTokenCount": 100,
            "cachedContentTokenCount": 9000,
            "candidatesTokenCount": 200,
            "thoughtsTokenCount": 300,
            "totalTokenCount": 10_500,
        },
        READS,
    ),
    "Gemini, from Python": (
        {
            "prompt_token_count": 10_000,
            "tool_use_prompt_token_count": None,
            "cached_content_token_count": 9000,
            "candidates_token_count": 200,
            "thoughts_token_count": 300,
        },
        READS,
    ),
    "Bedrock": (
        {
            "inputTokens": 1000,
            "outputTokens": 500,
            "cacheReadInputTokens": 8000,
            "cacheWriteInputTokens": 1000,
            "cacheDetails": [{"ttl": "1h", "inputTokens": 400}, {"ttl": "5m", "inputTokens": 600}],
            "totalTokens": 10_500,
        },
        HOUR,
    ),
    "Bedrock, with the lists of two calls joined": (
        {
            "inputTokens": 1000,
            "outputTokens": 500,
            "cacheReadInputTokens": 8000,
            "cacheWriteInputTokens": 1000,
            "cacheDetails": [{"ttl": "1h", "inputTokens": 100}, {"ttl": "1h", "inputTokens": 300}],
        },
        HOUR,
    ),
    "LangChain 1.0, with its writes given twice": (
        {
            **INCLUSIVE,
            "input_tokens": 9500,
            "total_tokens": 10_000,
            "input_token_details": {"cache_read": 8000, "cache_creation": 1000, **BY_TTL},
        },
        {**HOUR, "input_tokens": 500},
    ),
    "ours, with other measures and unknown counts of 0": (
        {**WRITES, "promptTime": 3, "max_tokens": 4096, "input_cost": 1, "new": [{"tokens": 0}]},
        WRITES,
    ),
}
SDK_USAGE = json.loads(Path(__file__).with_name("sdk_usage.json").read_text("utf-8"))
# Millionths of a dollar, from the calls that each was made of. An hour's write is 6, 12 hours' 7.5.
COMPACTED = 53_000 * 3 + 2500 * 15 + 8000 * 0.3 + 600 * 3.75 + 400 * 6
FOR_12_HOURS = 1000 * 3 + 500 * 15 + 6000 * 0.3 + 1000 * 3.75 + 2000 * 7.5
WITH_READS = 1000 * 3 + 500 * 15 + 9000 * 0.3
WITH_WRITES = 1000 * 3 + 500 * 15 + 8000 * 0.3 + 1000 * 3.75
SECOND_CALL = 1500 * 3 + 200 * 15 + 4000 * 0.3 + 500 * 3.75
SDK_COSTS = {
    "Anthropic, compacted": COMPACTED,
    "LiteLLM, compacted": COMPACTED,
    "LiteLLM, advised": 3000 * 3 + 500 * 15 + 8000 * 0.3 + 2000 * 10 + 100 * 50,
    "LiteLLM, for 12 hours": FOR_12_HOURS,
    "LiteLLM, from Gemini": WITH_READS,
    "LangChain, two tiers": WITH_WRITES + SECOND_CALL,
    "LangChain, with and without lifetimes": (
        2 * (1000 * 3 + 250 * 15 + 4000 * 0.3) + 2000 * 3.75 + 600 * 3.75 + 400 * 6
    ),
    "OpenAI chat": WITH_WRITES,
    "OpenAI, for 12 hours": FOR_12_HOURS,
    "OpenAI Agents": WITH_WRITES + 2000 * 3 + 200 * 15 + 4000 * 0.3,
    "OpenAI Agents, one request for 12 hours": FOR_12_HOURS + SECOND_CALL,
    "Gemini Live, with no total": WITH_READS,
    "Gemini Live, in camelCase": WITH_READS,
    "Gemini Interactions": WITH_READS,
    "Inspect AI": WITH_WRITES,
    "xAI, in camelCase": WITH_READS,
    "Pydantic AI, compacted": COMPACTED,
}
UNKNOWN_COUNTS = {
    "search_tokens": {**IN_OUT, "search_tokens": "40"},
    "thoughts": {**IN_OUT, "thoughts": 40},
    "tokens_by_tool.1": {**IN_OUT, "tokens_by_tool": [0, 40]},
    "extra.0.parts.0.tokenCount": {**IN_OUT, "extra": [{"parts": [{"tokenCount": 40}]}]},
    "cache_creation.ephemeral_24h_input_tokens": {
        **ANTHROPIC,
        "cache_creation": {"ephemeral_24h_input_tokens": 1000},  # as many as were written
    },
    "iterations.0.draft_tokens": {
        **IN_OUT,
        "iterations": [{**IN_OUT, "type": "message", "draft_tokens": 40}],
    },
    "unmeasured_requests": {**IN_OUT, "details": {}, "unmeasured_requests": 1},
    "details.advisor_input_tokens": SDK_USAGE["Pydantic AI, advised"]["usage"],
}
UNREADABLE = {
    "more reasoning than the total holds": (
        {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 12, "reasoning_tokens": 90},
        "contradict",
    ),
    "a bare total": ({"input_tokens": 10, "output_tokens": 2, "total": 50}, "contradict"),
    "a cache count with no known name": ({**IN_OUT, "cached": 800}, "does not know"),
    "more thinking than output": ({**IN_OUT, "thinking_tokens": 9000}, "contradict"),
    "ours or Pydantic AI's": ({**READS, "input_tokens": 10_000, "requests": 4}, "whether"),
    "a cache in the input or beside it": ({**IN_OUT, "cached_tokens": 900}, "whether"),
    "reasoning or a cache beside the input": (
        {**CHAT, "cache_read_input_tokens": 700, "total_tokens": 11_200},
        "whether",
    ),
    "a total that is too low": ({**CHAT, "total_tokens": 10_400}, "contradict"),
    "a total that is too high": ({**IN_OUT, "total_tokens": 1600}, "contradict"),
    "a total that reasoning does not explain": (
        {**CHAT, "completion_tokens_details": {"reasoning_tokens": 30}, "total_tokens": 10_600},
        "contradict",
    ),
    "more reasoning than output": ({**CHAT, "reasoning_tokens": 501}, "contradict"),
    "more cached than sent": ({"prompt_tokens": 5, "prompt_tokens_details": CACHED}, "contradict"),
    "more for an hour than written": ({**IN_OUT, "cache_write_1h_tokens": 5}, "contradict"),
    "two names that disagree": (
        {**CHAT, "prompt_tokens_details": CACHED, "cache_read_input_tokens": 700},
        "contradict.*'cache_read_input_tokens'",
    ),
    "listed calls that come to more than the whole": (
        {**IN_OUT, "iterations": [{**IN_OUT, "type": "message"}] * 2},
        "contradict",
    ),
    "a cache in a listed call, and none in the whole": (
        {
            **INCLUSIVE,
            "input_tokens_details": [{"cached_tokens": 0}],
            "request_usage_entries": [{**INCLUSIVE, "input_tokens_details": CACHED}],
        },
        "contradict",
    ),
    "more by lifetime than written": (
        {**ANTHROPIC, "cache_creation_input_tokens": 500, "cache_creation": BY_TTL},
        "contradict",
    ),
    "the same writes twice, or two lots": (
        {**INCLUSIVE, "input_token_details": {"cache_creation": 1000, **BY_TTL}},
        "whether",
    ),
    "reasoning or tool use beside the input": (
        {**CHAT, "prompt_tokens_details": {"tool_use_tokens": 700}, "total_tokens": 11_200},
        "whether",
    ),
    "an engine's totals, with a cache": (
        {"total_input_tokens": 1000, "total_output_tokens": 500, "total_cached_tokens": 900},
        "whether",
    ),
    "only a total": ({"total_tokens": 1500}, "does not know"),
    "other names": ({"in": 5, "out": 2}, "does not know"),
    "another name for the cache": ({**CHAT, "tokens_from_cache": 9000}, "does not know"),
    "a fallback": (
        {**IN_OUT, "iterations": [{**IN_OUT, "type": "fallback_message", "model": "wise"}]},
        "does not know",
    ),
}


def games_with(*usages):
    games = [match(f"g{number}", "ann", "bob") for number in range(len(usages))]
    for game, usage in zip(games, usages, strict=True):
        game["seats"][0] |= {"model": "m", "usage": usage}
    return games


def loaded(source):
    return [msgspec.to_builtins(game.seats[0].usage) for game in placings.load(source)]


@pytest.fixture
def arena(tmp_path):
    def with_usage(*usages, prices=PRICES):
        yard.prices(prices)
        fill(yard.arena, {"games.jsonl": lines(*games_with(*usages))})
        return yard

    yard = Yard(tmp_path)
    return with_usage


def ann(yard):
    """Her row of the board, and the messages."""
    result = yard.run("rate", "--json", "--bootstrap", "0")
    players = json.loads(result.stdout)["players"]
    return next(row for row in players if row["player"] == "ann"), " ".join(result.stderr.split())


@pytest.mark.parametrize(("raw", "counts"), SHAPES.values(), ids=SHAPES)
def test_each_shape_gives_the_same_counts_and_cost(arena, raw, counts):
    assert loaded(games_with(raw)) == [counts]
    dollars = next(dollars for call, dollars in DOLLARS if call == counts)
    assert ann(arena(raw))[0]["cost"] == pytest.approx(dollars)


@pytest.mark.parametrize(("raw", "why"), UNREADABLE.values(), ids=UNREADABLE)
def test_what_cannot_be_read_has_no_cost_and_does_not_lower_the_cost_per_game(arena, raw, why):
    row, said = ann(arena(READS, raw))
    assert (row["games"], row["priced_games"]) == (2, 1)
    assert row["cost_per_game"] == row["cost_per_win"] == pytest.approx(0.0132)
    assert re.search(f"No cost for 1 seat, such as 'ann' in .*, line 2: `usage` .*{why}", said)


@pytest.mark.parametrize("name", SDK_COSTS)
def test_what_an_sdk_writes_has_the_cost_of_its_calls(arena, name):
    row, _ = ann(arena(SDK_USAGE[name]["usage"]))
    assert row["cost"] == pytest.approx(SDK_COSTS[name] / 1e6)


@pytest.mark.parametrize("name", UNKNOWN_COUNTS)
def test_an_unknown_count_at_any_depth_gives_no_cost_and_is_named(arena, name):
    raw = UNKNOWN_COUNTS[name]
    (stored,) = loaded(games_with(raw))
    for usage in (raw, stored):
        row, said = ann(arena(usage))
        assert row["cost"] is None
        assert repr(name) in said
        assert "'output_tokens'" not in said


class Model:
    """Like LiteLLM's: a Pydantic model that can also be indexed."""

    def __init__(self, fields):
        self._fields = fields

    def model_dump(self):
        return self._fields

    def __getitem__(self, key):
        return self._fields[key]


class Message:
    """Like xAI's, which is from Protocol Buffers."""

    __slots__ = ("_fields",)

    def __init__(self, fields):
        self._fields = fields

    def ListFields(self):
        return [(SimpleNamespace(name=name), value) for name, value in self._fields.items()]


@dataclasses.dataclass
class RunUsage:
    """Like Pydantic AI's, which also has counts that its class does not declare."""

    input_tokens: int = 0

    def __init__(self, fields):
        vars(self).update(fields)


@pytest.mark.parametrize(
    "kind", [Model, Message, RunUsage, lambda fields: SimpleNamespace(**fields)]
)
def test_an_sdk_s_object_is_read_as_its_fields_are(arena, kind):
    whole = kind({**INCLUSIVE, "input_tokens_details": kind(CACHED)})
    games = games_with(whole, {**INCLUSIVE, "input_tokens_details": kind(CACHED)})
    assert loaded(games[:1]) == loaded(games[1:]) == [WRITES]
    rated = placings.rate(games, bootstrap=0).games
    assert msgspec.to_builtins(rated[0].seats[0].usage) == WRITES
    yard = arena()
    (yard.arena / "games.jsonl").unlink()
    assert placings.record(yard.arena / "games.jsonl", games[0])
    assert ann(yard)[0]["cost"] == pytest.approx(WITH_WRITES / 1e6)


def test_an_object_that_cannot_be_looked_into_is_never_priced():
    with pytest.raises(placings.PlacingsError, match="usage"):
        placings.load(games_with(object()))
    (usage,) = loaded(games_with({**CHAT, "prompt_tokens_details": object()}))
    assert usage["unknown_counts"] == ["prompt_tokens_details"]


def test_12_hour_writes_can_have_a_price_of_their_own(arena):
    prices = {"m": {"input": 0, "output": 0, "cache_write_12h": 5}}
    assert ann(arena(SDK_USAGE["OpenAI, for 12 hours"]["usage"], prices=prices))[0]["cost"] == 0.01


def test_an_ambiguous_shape_is_not_priced_only_where_it_used_no_cache(arena):
    calls = [{**IN_OUT, "cache_read_tokens": read, "requests": 1} for read in (0, 900, 9000)]
    assert ann(arena(*calls))[0]["cost_per_game"] is None


def test_one_hour_writes_can_have_a_price_of_their_own(arena):
    prices = {"m": {"input": 0, "output": 0, "cache_write_1h": 5}}
    assert ann(arena({**ANTHROPIC, "cache_creation": BY_TTL}, prices=prices))[0]["cost"] == 0.002


def test_an_advisor_is_priced_as_the_model_that_it_is(arena):
    assert ann(arena(ADVISED))[0]["cost"] == pytest.approx(0.003 + 0.0075 + 0.02 + 0.005)
    row, said = ann(arena(ADVISED, prices={"m": PRICES["m"]}))
    assert row["cost"] is None
    assert "no price for 'wise'" in said


def test_what_is_published_reads_back_the_same_and_verifies(arena):
    raws = [ADVISED, *(raw for raw, _ in [*SHAPES.values(), *UNREADABLE.values()])]
    raws += [one["usage"] for one in SDK_USAGE.values()]
    yard = arena(*raws)
    site = yard.build()
    text = (site / "api/games.jsonl").read_text("utf-8")
    published = [json.loads(line)["seats"][0] for line in text.splitlines()]
    usages = loaded(games_with(*raws))
    assert [seat["usage"] for seat in published] == loaded(site / "api/games.jsonl") == usages
    assert loaded(list(placings.load(games_with(*raws)))) == usages
    assert published[0]["rates"] == {**PRICES["m"], "other_models": {"wise": PRICES["wise"]}}
    assert CliRunner().invoke(main, ["verify", str(site)]).exit_code == 0


def test_an_unread_object_keeps_its_counts_and_nothing_else():
    private = {"user": "ann@example.org", "account": 77, "tokens_by": {"ann@example.org": 5}}
    raw = {**CHAT, "prompt_tokens_details": {"cached_tokens": 7}, "total_tokens": 9, **private}
    counts = {**CHAT, "prompt_tokens_details.cached_tokens": 7, "total_tokens": 9}
    assert loaded(games_with(raw)) == [{"unread": "unknown", "as_given": counts}]


def test_a_game_s_page_counts_each_token_once(arena):
    site = arena({**ANTHROPIC, "cache_creation": BY_TTL}, ADVISED, {"total_tokens": 7}).build()
    pages = [(site / f"games/g{n}/index.html").read_text("utf-8") for n in range(3)]
    assert ">10,500<" in pages[0]
    assert ">3,600<" in pages[1]
    assert ">Tokens<" not in pages[2]


def test_a_table_s_columns_are_our_counts(tmp_path):
    rows = [f"game,player,place,{','.join(HOUR)}", "1,ann,1,1000,500,8000,1000,400", "1,bob,2,,,,,"]
    fill(tmp_path, {"games.csv": "\n".join([*rows, "2,ann,1,1,1,0,0,400", "2,bob,2,,,,,"])})
    first, second = loaded(tmp_path / "games.csv")
    assert (first, second["unread"]) == (HOUR, "contradictory")


def test_no_tokens_are_no_usage_and_the_charge_is_kept_apart():
    raws = [{"prompt_tokens": 0, "completion_tokens": None, "cost": 0.5}, {"cost": 0.5}]
    seats = [game.seats[0] for game in placings.load(games_with(*raws))]
    assert [(seat.usage, seat.reported_cost) for seat in seats] == [(None, 0.5)] * 2


@pytest.mark.parametrize(
    "count", [-1, 1.5, True, float("nan"), 10**400, "many", [1]], ids=lambda count: str(count)[:5]
)
@pytest.mark.parametrize("key", ["input_tokens", "prompt_tokens"])
def test_a_count_that_is_no_count_is_refused(key, count):
    with pytest.raises(placings.PlacingsError, match=key):
        placings.load(games_with({key: count}))


def test_recorded_objects_are_read_as_genai_prices_reads_them(real_data):
    text = (real_data / "usage-objects/providers.excerpt.jsonl").read_text("utf-8")
    calls = [json.loads(line) for line in text.splitlines()]
    raws = [call.get("usage") or call["usageMetadata"] for call in calls]
    # It lists what each of its readers makes of an object, so take the reader for that API.
    readers = {
        "billed_units": "cohere/default",
        "promptTokenCount": "google/default",
        "inputTokens": "aws/default",
        "completion_tokens": "doubleword/chat",  # OpenAI's chat, with cache reads and writes
        "prompt_tokens": "openai/embeddings",
        "input_tokens_details": "openai/responses",
        "input_tokens": "anthropic/default",
    }
    names = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
    beyond = []
    for call, raw, ours in zip(calls, raws, loaded(games_with(*raws)), strict=True):
        reader = next(reader for key, reader in readers.items() if key in raw)
        (theirs,) = (one["usage"] for one in call["read_as"] if reader in one["by"])
        ours = dict.fromkeys(names, 0) | (ours or {})
        ours["input_tokens"] += ours["cache_read_tokens"] + ours["cache_write_tokens"]
        more = {name: ours.pop(name) - theirs.get(name, 0) for name in names} | ours
        if more := {name: count for name, count in more.items() if count}:
            beyond.append((raw, more))

    assert len(calls) == 107
    (advised, advisor), (compacted, compaction), (mistral, cache) = beyond
    step = advised["iterations"][1]
    assert advisor == {"other_models": {step["model"]: {name: step[name] for name in names[:2]}}}
    step = compacted["iterations"][0]
    assert compaction == {
        "input_tokens": step["input_tokens"] + step["cache_creation_input_tokens"],
        "output_tokens": step["output_tokens"],
        "cache_write_tokens": step["cache_creation_input_tokens"],
    }
    assert cache == {"cache_read_tokens": mistral["num_cached_tokens"]}
