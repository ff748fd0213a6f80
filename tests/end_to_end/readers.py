"""What the tests of the readers share."""

from scripts.programs import ROOT, solvent, solvent_json

FAULTS = ROOT / "tests" / "fixtures" / "faults"
QUICK = ("--recipe", "linear", "--epochs", 2)


def train(model, data, *flags):
    return solvent_json("train", *QUICK, "--model", model, "--data", data, *flags)


def weights(model, data, *flags):
    return train(model, data, *flags)["weights_sha256"]


def refused(*arguments):
    done = solvent(*arguments)
    assert done.returncode == 2, done.stdout + done.stderr
    return done.stderr


def refusal(model, data, *flags):
    return refused("train", *QUICK, "--model", model, "--data", data, *flags)


def has_note(result, words):
    return any(words in note for note in result["notes"])


def write(path, lines):
    path.write_text("\n".join(lines) + "\n")
    return path
