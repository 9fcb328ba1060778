import json
import subprocess
import sys

import pytest

from placings.harvest import replays
from tests.folders import fill
from tests.harvest.yards import lines, match, skirmish


def test_a_replay_is_distilled(yard):
    yard.stocked().settings("harvest: {publish: war_room}")
    yard.harvest()
    replay = yard.json("replays/m1.json")
    assert (replay["version"], replay["players"]) == (1, ["ann", "bob"])
    assert [frame["owners"] for frame in replay["frames"]] == [[None, 1], [0, 1], [0, 1]]
    assert [unit[:5] for unit in replay["frames"][1]["units"]] == [
        ["a", 0, 1, 1, 9],
        ["b", 1, 3, 1, 4],
    ]
    assert replay["series"] == {
        "score": [[0, 5, 10], [0, 0, 0]],
        "damage": [[0, 5, 9], [0, 0, 0]],
        "kills": [[0, 0, 1], [0, 0, 0]],
        "units": [[1, 1, 1], [1, 1, 0]],
        "held_victory_point": [[0, 1, 1], [0, 0, 0]],
        "held_factory": [[0, 0, 0], [1, 1, 1]],
    }
    assert [(e["turn"], e["kind"], e.get("hits"), e.get("damage")) for e in replay["log"]] == [
        (1, "capture", None, None),
        (1, "attack", 2, 5),
        (2, "attack", 1, 4),
        (2, "kill", None, None),
        (2, "round_won", None, None),
    ]
    assert [(n["turn"], n["kind"], n["seat"], n.get("to")) for n in replay["war_room"]] == [
        (1, "plan", 0, None),
        (2, "message", 1, 0),
    ]


def test_turns_run_on_across_rounds_and_a_restated_turn_is_one_frame(yard):
    start, *middle, end = skirmish("m1")
    again = [{"type": "round_start", "round": 2}, {"type": "turn", "turn": 1}]
    yard.stocked().replay("m1", [start, *middle, *again, {**again[1], "scores": [1, 2]}, end])
    yard.harvest()
    replay = yard.json("replays/m1.json")
    assert [frame["elapsed"] for frame in replay["frames"]] == [0, 1, 2, 3]
    assert replay["frames"][-1]["owners"] == [None, None]
    assert replay["series"]["score"] == [[0, 5, 10, 1], [0, 0, 0, 2]]


def test_a_replay_as_engines_really_write_it(yard):
    events = skirmish("m1")
    events[2] |= {"turn": 0.0}
    events[3] |= {"text": "cut \ud83d", "confidence": float("nan")}
    yard.stocked().settings("harvest: {publish: all}")
    fill(
        yard.engine, {"replays/m1.jsonl": "\ufeff" + lines(*events).replace("\n", "\r\n\r\n")[:-4]}
    )
    yard.harvest()
    assert yard.json("replays/m1.json")["war_room"][0]["text"] == "cut ?"


def test_unknown_events_are_passed_over_and_counted(yard):
    events = skirmish("m1")
    yard.stocked().replay("m1", [{"type": "boot"}, events[0], *[{"type": "rain"}] * 2, *events[1:]])
    assert "3 events of unknown type: 'rain', 'boot'" in yard.harvest().stderr
    assert len(yard.json("replays/m1.json")["frames"]) == 3


@pytest.mark.parametrize("cut", [0, 40, -22, -2])
def test_an_unfinished_replay_is_counted_and_attached_later(yard, cut):
    yard.stocked()
    fill(yard.engine, {"replays/m1.jsonl": lines(*skirmish("m1"))[:cut]})
    assert "1 skipped with no match_end" in yard.harvest().stderr
    assert not (yard.arena / "replays").exists()
    yard.replay("m1", skirmish("m1"))
    yard.harvest()
    assert yard.json("replays/m1.json")["game"] == "m1"


def test_a_replay_waits_for_its_match(yard):
    yard.replay("early", skirmish("m1"))
    assert "1 waiting for a match" in yard.harvest().stderr
    yard.matches(match("m1", "bob", "ann"))
    assert "1 distilled" in yard.harvest().stderr


def test_a_replay_finds_its_match_by_content(yard):
    yard.matches(*(match(None, "ann", "bob", seed=seed, map="Ford") for seed in (1, 2)))
    yard.replay("x", skirmish(None, match={"seed": 2}))
    yard.replay("y", skirmish(None, match={"map": "Ford"}))
    assert "`match` fits 2 matches" in yard.harvest().stderr
    assert [path.stem for path in (yard.arena / "replays").iterdir()] == [yard.ids()[1]]


def test_an_id_cannot_lead_out_of_the_arena(yard):
    yard.matches(match("../../out", "ann", "bob"))
    yard.replay("x", skirmish("../../out"))
    yard.harvest()
    assert [path.parent for path in yard.folder.rglob("*.json")] == [yard.arena / "replays"]


@pytest.mark.parametrize(
    ("event", "complaint"),
    [
        ({"type": "kill", "seat": 2, "target_seat": 0}, "2 is not one seat"),
        ({"type": "capture", "seat": 0, "objective": "moon"}, "'moon' is not an objective"),
        ({"type": "turn", "turn": 9, "scores": [1]}, "`scores` needs one number"),
        ({"type": "turn", "turn": "soon"}, "$.turn"),
        ({"type": "turn", "turn": 0}, "the turns go backwards"),
        ({"type": "match_start", "seats": ["ann"]}, "a second match_start"),
        (["turn"], "Expected `object`"),
    ],
)
def test_a_faulty_replay_is_named_and_costs_no_match(yard, event, complaint):
    events = skirmish("m1")
    yard.stocked().replay("m1", [*events[:8], event, *events[8:]])
    said = yard.harvest().stderr
    assert "m1.jsonl, line 9" in said
    assert complaint in said
    assert yard.ids() == ["m1"]
    assert not (yard.arena / "replays").exists()


def test_a_replay_of_other_players_is_not_attached(yard):
    yard.stocked().replay("m1", skirmish("m1", seats=["ann", "cat"]))
    assert "`seats` differs" in yard.harvest().stderr
    assert not (yard.arena / "replays").exists()


def test_of_two_replays_of_a_match_the_stored_one_stays(yard):
    yard.stocked().harvest()
    yard.replay("a-copy", skirmish("m1"))
    said = yard.harvest().stderr
    assert "m1.jsonl is the replay of 'm1' too" in said
    assert "No file changed" in said


def test_only_a_changed_replay_is_read_again(yard, monkeypatch):
    yard.stocked().replay("running", skirmish("m2")[:-1])
    yard.harvest()
    read, real = [], replays.read_events
    monkeypatch.setattr(replays, "read_events", lambda p, u: read.append(p.name) or real(p, u))
    (yard.engine / "replays/m1.jsonl").touch()
    yard.harvest()
    assert read == []
    yard.replay("m1", [event for event in skirmish("m1") if event["type"] != "kill"])
    yard.harvest()
    assert read == ["m1.jsonl"]
    assert "kills" not in yard.json("replays/m1.json")["series"]


def test_a_replay_from_a_newer_release_is_not_overwritten(yard):
    yard.stocked()
    fill(yard.arena, {"replays/m1.json": '{"version": 2}'})
    assert "Upgrade placings" in yard.harvest(status=1).stderr
    assert yard.json("replays/m1.json") == {"version": 2}


@pytest.mark.skipif(sys.platform != "linux", reason="reads peak memory from /proc")
def test_a_200_mb_replay_is_distilled_as_a_stream(yard):
    yard.stocked().settings("harvest: {publish: all}")
    start, *_ = events = skirmish("m1")
    units = [{"id": f"u{n}", "seat": n % 2, "x": n % 5, "y": n % 3, "hp": n} for n in range(60)]
    actions, army = lines(*events[3:7], *events[8:11]), json.dumps(units)
    path, turns = yard.engine / "replays/m1.jsonl", 0
    with path.open("w") as file:
        file.write(lines(start))
        while file.tell() < 200e6:
            for turn in range(turns + 1, turns + 1001):
                file.write(f'{actions}{{"type": "turn", "turn": {turn}, "units": {army}}}\n')
            turns += 1000
        file.write(lines(events[-1]))
    script = (
        "import sys; from placings.cli import main; main(sys.argv[1:], standalone_mode=False);"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    command = [sys.executable, "-c", script, "harvest", yard.engine, "-c", yard.arena]
    peak_kilobytes = int(subprocess.check_output(command))
    path.unlink()
    assert peak_kilobytes < 200_000
    replay = yard.json("replays/m1.json")
    assert replay["totals"]["turns"] == replay["frames"][-1]["turn"] == turns
    assert replay["series"]["damage"][0] == [9 * frame["turn"] for frame in replay["frames"]]
    assert 500 <= len(replay["frames"]) <= 1000
    assert (yard.arena / "replays/m1.json").stat().st_size < 3e6


@pytest.mark.parametrize(
    ("events", "sections"),
    [
        ([], []),
        ([{"type": "message", "seat": "bob", "text": "gg"}], ["war-room"]),
        (
            [{"type": "turn", "turn": 1}, {"type": "kill", "seat": 0, "target_seat": 1}],
            ["battle-log"],
        ),
        ([{"type": "turn", "turn": turn, "scores": [turn, -0.5]} for turn in (1, 2)], ["series"]),
    ],
)
def test_a_page_shows_only_what_a_bare_replay_holds(yard, events, sections):
    yard.stocked().settings("harvest: {publish: all}")
    yard.replay(
        "m1", [{"type": "match_start", "seats": ["ann", "bob"]}, *events, {"type": "match_end"}]
    )
    yard.harvest()
    page = (yard.build() / "games/m1/index.html").read_text("utf-8")
    known = ("playback", "series", "war-room", "battle-log")
    assert [section for section in known if f'id="{section}"' in page] == sections
