"""Where a large upload waits while its request lasts."""

import tempfile
from typing import IO, Any

from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler


class NamelessFile(UploadedFile):
    file: IO[bytes]

    def temporary_file_path(self) -> str:
        """Without this, Django would read a picture into memory to check it."""
        return f"/dev/fd/{self.file.fileno()}"


class NamelessFileHandler(FileUploadHandler):
    """Django's own file has a name, and so outlasts a process that is killed. This one has none."""

    upload: NamelessFile | None = None

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        super().new_file(*args, **kwargs)
        file = tempfile.TemporaryFile()  # noqa: SIM115 (The request closes it.)
        details = self.file_name, self.content_type, 0, self.charset, self.content_type_extra
        self.upload = NamelessFile(file, *details)

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        assert self.upload is not None
        self.upload.write(raw_data)

    def file_complete(self, file_size: int) -> NamelessFile:
        assert self.upload is not None
        self.upload.seek(0)
        self.upload.size = file_size
        return self.upload

    def upload_interrupted(self) -> None:
        if self.upload is not None:
            self.upload.close()
