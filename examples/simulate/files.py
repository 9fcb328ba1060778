import json


def write_text(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")


def write_lines(path, records):
    lines = (json.dumps(record, separators=(",", ":"), ensure_ascii=False) for record in records)
    write_text(path, "".join(f"{line}\n" for line in lines))


def write_json(path, value):
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def timestamp(time):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ")


def weighted_sample(rng, weights, count):
    """`count` different keys of `weights`, the heavier ones more often."""
    return sorted(weights, key=lambda key: -(rng.random() ** (1 / weights[key])))[:count]
