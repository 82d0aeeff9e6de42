def test_the_difftool_works_per_file_and_per_folder_under_the_config(repo):
    repo.binoc("install", "--difftool")
    repo.commit(
        {
            "new.csv": "a,b\n1,x\n",
            ".binoc.yaml": "dataset: {tables: [{path: data/t.csv, columns: [tree]}]}",
        }
    )
    for options in ((), ("--dir-diff",)):
        text = repo.git("difftool", "-y", "-t", "binoc", *options, "v1", "HEAD", cwd="data")
        assert "Changed: cedar: height '33' → '34'" in text
        assert "**new.csv**: New table" in text
