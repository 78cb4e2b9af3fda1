import re

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from apps.catalog.models import Place, Track
from apps.core import languages
from apps.core.identity import requires
from apps.core.throttles import address_hash_of, browser_key
from apps.tagging.forms import AnswerForm
from apps.tagging.models import Judgement, Tag
from apps.tagging.models.evidence import Kind, about
from apps.tagging.survey import Tagger, next_item, open_to_taggers, record
from apps.tagging.words import tag_names

MAX_SKIPS_REMEMBERED = 250  # As many as fit in a cookie with ease.


@requires("has_survey")
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def survey(request: HttpRequest, kind: Kind | None = None) -> HttpResponse:
    if request.method == "POST" and kind:
        return _answer(request, kind)
    kinds: list[Kind] = [kind] if kind else ["place", "track"]
    for kind in kinds:
        if item := next_item(kind, _tagger(request), _skipped(request, kind)):
            break
    return _page(request, kind, item)


@requires("has_survey")
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def question(request: HttpRequest, kind: Kind, pk: int) -> HttpResponse:
    """Each item has an address of its own, so Back shows that item, with the answer given."""
    if request.method == "POST":
        return _answer(request, kind)
    item = open_to_taggers(kind).filter(pk=pk).first()
    return _page(request, kind, item) if item else redirect(f"survey-{kind}")


def _answer(request: HttpRequest, kind: Kind) -> HttpResponse:
    form = AnswerForm(kind, request.POST)
    if not form.is_valid():
        if "item" in form.errors or not form.non_field_errors():  # Withdrawn while it was shown.
            return redirect(f"survey-{kind}")
        return _page(request, kind, form.cleaned_data["item"], form)

    item = form.cleaned_data["item"]
    if form.cleaned_data["action"] == "skip":
        return _skip(request, kind, item)
    if _tagger(request).is_over_limit:
        form.add_error(
            None, _("Your network has sent too many answers. Please come back in an hour.")
        )
        return _page(request, kind, item, form, status=429)
    request.session.setdefault("tagger", browser_key(request))
    offered, chosen = ({t.pk for t in form.cleaned_data[f]} for f in ("offered", "chosen"))
    record(item, _tagger(request), offered | chosen, chosen)
    return redirect(f"survey-{kind}")


def _skip(request: HttpRequest, kind: Kind, item: Place | Track) -> HttpResponse:
    """The browser remembers its skips, so that the site stores nothing for them."""
    skipped = [*_skipped(request, kind), item.pk][-MAX_SKIPS_REMEMBERED:]
    response = redirect(f"survey-{kind}")
    response.set_cookie(
        f"skipped-{kind}s",
        ".".join(map(str, skipped)),
        path=reverse("survey"),
        secure=request.is_secure(),
        httponly=True,
        samesite="Lax",
    )
    return response


def _page(
    request: HttpRequest,
    kind: Kind | None,
    item: Place | Track | None,
    refused: AnswerForm | None = None,
    status: int = 200,
) -> HttpResponse:
    theirs = Judgement.objects.filter(source=Judgement.Source.SURVEY, tagger=_tagger(request).key)
    names = tag_names(_language_of_words(request))
    tags = Tag.objects.active().order_by("group", "name").values_list("pk", "group")
    given = theirs.filter(**about(item)).first() if item else None
    ticked = given.chosen if given else []
    if refused:
        ticked = [tag.pk for tag in refused.cleaned_data.get("chosen", ())]
    context = {
        "kind": kind,
        "item": item,
        "address": item and reverse(f"survey-{kind}-question", args=[item.pk]),
        "tags": [{"pk": pk, "group": group, "name": names[pk]} for pk, group in tags],
        "answered": theirs.count(),
        "is_answered": given is not None,
        "ticked": ticked,
        "errors": refused.non_field_errors() if refused else (),
    }
    return render(request, "tagging/survey.html", context, status=status)


def _language_of_words(request: HttpRequest) -> str:
    """Curators may have translated the words into a language that the pages do not come in."""
    wishes = request.headers.get("Accept-Language", "")
    is_foreign = languages.match(re.split("[,;]", wishes)[0].strip()) is None
    return wishes if is_foreign and languages.active() == languages.ENGLISH else languages.active()


def _tagger(request: HttpRequest) -> Tagger:
    if request.user.is_authenticated:
        return Tagger(f"user {request.user.pk}")
    address_hash = address_hash_of(request)
    # A browser gets its key with its first answer, so that passing crawlers leave no session.
    return Tagger(f"browser {request.session.get('tagger', address_hash)}", address_hash)


def _skipped(request: HttpRequest, kind: Kind) -> list[int]:
    ids = re.findall("[0-9]{1,18}", request.COOKIES.get(f"skipped-{kind}s", ""))
    return [int(pk) for pk in ids[-MAX_SKIPS_REMEMBERED:]]
