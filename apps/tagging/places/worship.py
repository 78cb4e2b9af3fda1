"""Recognising places of worship by their words."""

from apps.tagging.places.facts import Facts, Terms

# A description says what the place is within about this much.
OPENING_WORDS, OPENING_CHARACTERS = 8, 80
SUBJECT_WORDS, SUBJECT_CHARACTERS = 2, 24

HOUSES = Terms("""
    church churches chapel cathedral minster basilica abbey priory monastery convent friary
    mosque masjid synagogue temple shrine gurdwara gurudwara mandir pagoda stupa place+of+worship
    *kirche *kapelle kathedrale *er+dom *er+münster dom+zu dom+st basilika *kloster abtei moschee
    synagoge
    église chapelle cathédrale basilique abbaye abbatiale collégiale monastère couvent mosquée
    notre+dame chiesa cappella cattedrale duomo abbazia monastero convento santuario moschea
    iglesia capilla catedral ermita monasterio parroquia mezquita sinagoga igreja capela mosteiro
    església mesquita *kerk kathedraal moskee *kyrka *kyrkan *kirke *kirken *kirkko *kirkja *kirik
    kościół kaplica katedra bazylika klasztor opactwo cerkiew sanktuarium meczet synagoga
    kostel chrám katedrála klášter *templom *székesegyház zsinagóga biserica catedrala mănăstirea
    crkva cerkev katedrala manastir samostan džamija bažnyčia baznīca cami camii kilise kilisesi
    церковь церква црква църква собор храм часовня монастыр* монастир* манастир лавра мечеть
    синагога εκκλησία ιερός+ναός μονή مسجد الجامع جامع كنيسة בית+כנסת בית+הכנסת *मंदिर* *मस्जिद*
    *கோவில்* gereja vihara chùa nhà+thờ wat วัด* jingu taisha
    *寺 *寺院* *寺庙* *寺廟* *神社* *神宮 *大社 *天満宮 *八幡宮
    *教会 *教堂* *聖堂 *庙 *廟 *성당 *교회 *사찰
""")
DISUSED = Terms("""
    former formerly deconsecrated converted ruin* remains+of archaeolog* ancient+greek roman+temple
    ehemalig* profaniert* *ruine* ancienne désacralisée vestiges archéolog* ex sconsacrata rovine
    archeolog* arqueol* voormalig* dawny dawna bývalý бывш* руин* *跡 *遗址* *遺址*
""")
NAMESAKES = Terms("""
    street road lane square market bar pub inn hotel restaurant cafe brewery station studio*
    museum museo musée muzeum beach cove bay rock island park place rue piazza plaza plac
    *platz *straße *gasse
""")


def opening_of(description: str) -> str:
    return " ".join(description[:OPENING_CHARACTERS].split()[:OPENING_WORDS])


def worship_words(place: Facts) -> list[str]:
    """Return the words that make it a place of worship beyond doubt."""
    if is_disused(place):
        return []
    return HOUSES.found_in(place.kinds) or ([] if place.kind else words_in_title(place))


def words_in_title(place: Facts) -> list[str]:
    """A description that begins "Parish church of" or "A mosque" says as much as a name."""
    if is_namesake(place):
        return []
    first_words = " ".join(place.description[:SUBJECT_CHARACTERS].split()[:SUBJECT_WORDS])
    return HOUSES.found_in(place.name) or HOUSES.found_in(first_words)


def is_namesake(place: Facts) -> bool:
    return NAMESAKES.occur_in(place.name)


def is_disused(place: Facts) -> bool:
    return DISUSED.occur_in(f"{place.name} {place.kinds} {opening_of(place.description)}")
