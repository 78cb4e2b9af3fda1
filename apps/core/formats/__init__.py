"""The file formats that sheets come in. `apps.core.sheets` is the way to read one."""
