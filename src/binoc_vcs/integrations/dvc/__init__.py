"""`dvc-binoc`: the entries of `dvc diff`, each with what changed in its content."""
