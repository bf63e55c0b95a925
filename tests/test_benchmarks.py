from importlib import import_module


def test_a_commit_to_race_against_is_unpacked_whole_enough_to_run(
    tmp_path, monkeypatch, pytestconfig
):
    monkeypatch.syspath_prepend(pytestconfig.rootpath)
    source = import_module("benchmarks.jobs").older_source("HEAD", tmp_path)
    assert (source / "phytospec/__init__.py").is_file()
    assert (source.parent / "params.yaml").is_file()
