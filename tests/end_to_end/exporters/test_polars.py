import export
import polars
from conftest import HISTORY, QUICK

import solvent


def test_frames_and_their_rows_work_as_a_file_does(client):
    task = export.pulp("plan")
    frame = polars.read_csv(HISTORY, try_parse_dates=True)
    models = [client.train(task, data, **QUICK) for data in (HISTORY, frame, frame.lazy())]
    assert len({model.result.weights_sha256 for model in models}) == 1
    first = models[0].predict(HISTORY)[0].values
    for row in (frame[0], frame.row(0, named=True)):
        assert [decision.values for decision in models[0].predict(row)] == [first]
    costs = frame.select(polars.selectors.starts_with("make"))
    assert solvent.regret(client, task, costs[:, ::-1], costs).mean == 0
