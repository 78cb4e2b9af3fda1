"""Curation's admins, registered again with Import, Export and the upload of audio."""

from django.contrib import admin

from apps.catalog.models import Musician, Place, Track
from apps.curation.admin.judgements import JudgementAdmin
from apps.curation.admin.musicians import MusicianAdmin
from apps.curation.admin.places import PlaceAdmin
from apps.curation.admin.tracks import TrackAdmin
from apps.imports.admin.audio import UploadMixin
from apps.imports.admin.exports import ExportingAdmin
from apps.imports.admin.sheets import ImportingAdmin
from apps.imports.exports import MusicianExport, PlaceExport, TrackExport
from apps.imports.forms import JudgementSheetForm, PlaceSheetForm
from apps.knowledge.admin.facts import AddedFactAdmin
from apps.knowledge.models import AddedFact
from apps.tagging.models import Judgement

admin.site.unregister([AddedFact, Judgement, Musician, Place, Track])


class SheetAdmin(ExportingAdmin, ImportingAdmin):
    import_export_change_list_template = ImportingAdmin.change_list_template


@admin.register(Place)
class PlaceSheetAdmin(SheetAdmin, PlaceAdmin):
    resource_classes = [PlaceExport]
    import_form_class = PlaceSheetForm
    import_help = (
        "A row for each place, with a name column and any of latitude, longitude, city, country, "
        "year, style, kind, description, picture, iri, tags, sensitivity and music_policy. "
        "Columns such as name_de and description_fr give its texts in other languages."
    )


@admin.register(Track)
class TrackSheetAdmin(UploadMixin, SheetAdmin, TrackAdmin):
    resource_classes = [TrackExport]
    import_help = (
        "This updates tracks that are already here: a row for each, with a file column and any of "
        "title, artist, composer, genre, voice, licence, rights, rights_until and attribution. "
        "For new audio use Add track, which also takes such a sheet."
    )


@admin.register(Musician)
class MusicianSheetAdmin(SheetAdmin, MusicianAdmin):
    resource_classes = [MusicianExport]
    import_help = "A row for each musician, with a name column and any of description and iri."


@admin.register(Judgement)
class JudgementSheetAdmin(ImportingAdmin, JudgementAdmin):
    import_form_class = JudgementSheetForm
    import_help = (
        "A row for each word that a tagger chose, with the columns track (its file name) or place, "
        "tagger and tag. An empty tag means that they chose no word."
    )


@admin.register(AddedFact)
class TieSheetAdmin(ImportingAdmin, AddedFactAdmin):
    import_help = (
        "A row for each tie, with the columns musician, tie (such as born, buried, lived, worked "
        "or named after) and place or city. Visitors read a note column, but not a source column."
    )
