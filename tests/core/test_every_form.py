"""Every field of every admin form, against a page that was left open."""

from collections import defaultdict
from dataclasses import asdict
from datetime import timedelta

import pytest
from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.db import IntegrityError, models, transaction
from django.utils import timezone

from apps.api.models import ApiKey
from apps.catalog.models import Genre, Musician
from apps.evaluation.models import Study
from apps.knowledge.models import AddedFact, Link, Weighting
from apps.recommendations.models import Rule
from apps.tagging.models import Tag
from tests.access import world
from tests.factories import make_track
from tests.pages import OpenPage


def other_values(field, value):
    """Yield what someone else might store in a model's field."""
    if field.choices:
        yield from (key for key, _ in field.flatchoices)
    elif field.related_model:
        yield from field.related_model.objects.values_list("pk", flat=True)
    elif isinstance(field, models.BooleanField):
        yield not value
    elif isinstance(field, models.DateField):
        later = timezone.now().replace(microsecond=0) + timedelta(days=400)
        yield later if isinstance(field, models.DateTimeField) else later.date()
    elif isinstance(field, models.IntegerField | models.FloatField):
        yield from [(value or 0) + 1, (value or 0) - 1, 5]
    elif isinstance(field, models.JSONField):
        yield value[:-1]
    elif isinstance(field, models.URLField):
        yield "https://example.org/theirs"
    elif isinstance(field, models.TextField):
        yield "Their first line.\n\nTheir second. "
        yield "https://theirs.example.org"
    else:
        texts = ["theirs", "de", "them@example.org", "http://example.org/theirs", "none"]
        texts += ["#c8102e", "GBAYE6900531", "8b882575-08a5-4452-a7a7-cbb8a1531f9e"]
        yield from (text for text in texts if len(text) <= (field.max_length or 100))


def stored(row, field):
    row = type(row).objects.get(pk=row.pk)
    value = field.value_from_object(row)
    return {related.pk for related in value} if field.many_to_many else value


def store(row, field, value):
    if field.many_to_many:
        getattr(row, field.name).set(stored(row, field) ^ {value})
    else:
        type(row).objects.filter(pk=row.pk).update(**{field.attname: value})


def editable_fields(page):
    """Yield (row, model field) for the page's own form and for its inlines."""
    context = page.response.context
    inlines = (inline.formset.initial_forms for inline in context["inline_admin_formsets"])
    for form in [context["adminform"].form, *(form for rows in inlines for form in rows)]:
        for field in form.instance._meta.get_fields():
            shown = form.fields.get(field.name)
            is_typed = shown and not (shown.disabled or shown.widget.is_hidden)
            if is_typed and field.concrete and not isinstance(shown, forms.FileField):
                yield form.instance, field


def outcome_of_stale_save(page, row, field):
    """Return "kept" or "undone", or "refused" if the form takes none of the other values."""
    before = stored(row, field)
    for value in other_values(field, before):
        with transaction.atomic():
            try:
                with transaction.atomic():
                    store(row, field, value)
            except IntegrityError:
                continue
            theirs = stored(row, field)
            is_saved = theirs != before and page.save() is None
            after = stored(row, field)
            transaction.set_rollback(True)
        if is_saved:
            return "kept" if after == theirs else "undone"
    return "refused"


@pytest.mark.django_db
def test_no_stale_save_undoes_any_field(admin_client):
    world.build()
    Tag.objects.first().translations.create(language="fr", name="mot")
    make_track("Another", composer="Someone")
    Link.objects.update_or_create(musician=Musician.objects.first(), defaults={"name": "Someone"})
    ApiKey.objects.update(can_read=True, can_give_feedback=True)
    for target, model in {"musician": Musician, "genre": Genre, "tag": Tag}.items():
        Rule.objects.create(kind="ban", reason="Ours", **{target: model.objects.last()})
    AddedFact.objects.create(musician=Musician.objects.first(), city="Graz")
    examples = {
        AddedFact: AddedFact.objects.all(),  # Each has a place or a city.
        Rule: Rule.objects.all(),  # Each has only one of the targets.
        Study: Study.objects.filter(slug="unopened"),
        User: [User.objects.create_user("other")],
    }
    request = admin_client.get("/admin/").wsgi_request

    outcomes = defaultdict(set)
    for model, model_admin in admin.site._registry.items():
        if not model_admin.has_change_permission(request) or model is Weighting:  # See below.
            continue
        for example in examples.get(model) or [model_admin.get_queryset(request)[0]]:
            page = OpenPage(admin_client, example)
            for row, field in editable_fields(page):
                outcomes[str(field)].add(outcome_of_stale_save(page, row, field))

    assert [name for name, seen in outcomes.items() if seen - {"refused"} != {"kept"}] == []
    assert len(outcomes) > 90


@pytest.mark.django_db
def test_no_stale_save_undoes_a_weight(admin_client):
    first, second = (OpenPage(admin_client, "/admin/knowledge/weighting/") for _ in range(2))
    one, other, *_ = asdict(Weighting.current())
    assert first.save(**{one: 0.11, "save": ""}) is None
    assert second.save(**{other: 0.22, "save": ""}) is None
    assert (asdict(Weighting.current())[one], asdict(Weighting.current())[other]) == (0.11, 0.22)
