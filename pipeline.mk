# The pipeline's commands. BIN may name the folder that holds dvc and phytospec, with its slash.

.PHONY: repro quick public paper check

repro:
	$(BIN)dvc repro

quick public paper:
	$(BIN)phytospec preset $@

check:
	$(BIN)phytospec check
