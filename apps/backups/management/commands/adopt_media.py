from typing import Any

from apps.backups.inventory import files_of_site, unnamed
from apps.backups.ownership import adopt_media
from apps.core.storage import media
from apps.jobs.commands import BaseCommand


class Command(BaseCommand):
    help = "Makes the media belong to this database, and to no other. It deletes nothing."

    def handle(self, **options: Any) -> None:
        adopt_media()
        self.stdout.write(
            f"The media in {media} now belongs to this database, which names "
            f"{len(files_of_site()):,} files. Files that it does not name: "
            f"{len(unnamed(media.walk())):,}."
        )
