"""DVC: pointers, manifests and the cache are read directly; only fetching imports dvc."""
