"""The file formats that sheets come in. `apps.catalog.sheets` is the way to read one."""
