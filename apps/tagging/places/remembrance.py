"""Recognising places of death and remembrance by their words.

A likeness is no guarantee, and the text model may be missing. A word list is one, and is not.
"""

import re

from apps.core.names import fold
from apps.tagging.places.facts import Facts, Terms
from apps.tagging.places.worship import HOUSES, opening_of

ATROCITY = Terms("""
    holocaust* holokaust* olocausto shoah genocid* génocide* völkermord* ludobójstw* pogrom*
    massacre* *massaker* masacre* masakr* massacro eccidio strage bloedbad ermordeten
    mass+murder* were+murdered the+murdered
    victims victimes víctimas vítimas vittime opfer slachtoffer* ofiar obětí obětem áldozat*
    concentration+camp* extermination death+camp* internment labour+camp* labor+camp* prison+camp*
    transit+camp* pow+camp* prisoner+of+war prisoners+of+war gulag stalag
    killing+field* gas+chamber*
    mass+grave* war+grave* war+dead war+cemeter* war+memorial* execution+site* execution+ground*
    kz *konzentrationslager* *vernichtungslager* *arbeitslager* *internierungslager*
    *durchgangslager* *gefangenenlager* concentratiekamp* doorgangskamp*
    koncentracyjn* koncentračn* koncentrációs* koncentrationsl*
    camp+de+concentr* camp+dextermination camp+dinternement campo+de+concentra*
    campo+di+concentramento campo+di+sterminio campo+de+exterm* zagłady keskitysleir*
    village+martyr martyr+village martyred+village
    stolperstein* ghetto+heroes bohaterów+getta holodomor* голодомор*
    холокост* голокост* геноцид* концлагер* концтаб* жертв* ολοκαύτωμα* гулаг*
    soykırım* katliam* népirtás* lidobój* pembantaian thảm+sát مجزرة مذبحة השואה
    gestapo* stasi kgb apartheid häftling* nkvd нквд* нквс* euthanasi* deportation* deportazion*
    deportacion* deportacj*
    zwangsarbeit* *massengrab* *massengräber* fosa+común fosas+comunes fosse+commune fossa+comune
    slave+trade* slave+market* slave+ship* slavery enslaved esclavage négrier* négrière*
    esclavitud escravidão escravatura escravizad* sklavenhandel* sklaverei slavernij* schiavitù
    watumwa utumwa senzala* killing+site* *万人坑* *萬人坑*
    fusillé* fusillade* fusilad* fucilat* gefusilleerd rozstrzel* расстрел* розстріл* lynching*
    *虐殺* *惨案* *慘案* *屠杀* *屠殺* *集中营* *集中營* *収容所* *原爆* *被爆* *遇难* *遇難* *罹難*
    *犠牲者* *학살* *희생자*
""")
# Places that are known the world over for what happened there, and whose names do not say so.
SITES = Terms("""
    auschwitz birkenau treblinka sobibor majdanek bełżec kulmhof stutthof gross+rosen
    ravensbrück bergen+belsen neuengamme mittelbau struthof natzweiler westerbork breendonk
    jasenovac salaspils trostenets paneriai ponary rumbula babi+yar babyn+yar бабин+яр бабий+яр
    khatyn хатынь katyń катын* sandarmokh сандармох perm+36 yad+vashem יד+ושם anne+frank*
    oradour fosse+ardeatine santanna+di+stazzema risiera+di+san+sabba foiba umschlagplatz pawiak
    plötzensee topographie+des+terrors topography+of+terror house+of+terror terror+háza
    srebrenica potočari tsitsernakaberd tuol+sleng choeung+ek murambi nyamata ntarama
    jallianwala wounded+knee robben+island door+of+no+return gorée elmina+castle
    cape+coast+castle hellfire+pass death+railway uss+arizona utøya grenfell+tower
    omaha+beach utah+beach juno+beach sword+beach pointe+du+hoc anzac+cove douaumont thiepval
    menin+gate menenpoort tyne+cot passchendaele vimy+ridge westerplatte мамаев+курган
    père+lachaise trail+of+tears
    mamayev+kurgan atomic+bomb* genbaku chernobyl chornobyl чернобыл* чорнобил* pripyat
""")
# These are also towns, where people live and go out. Only the bare name means what happened.
TOWNS = frozenset(
    fold(name)
    for name in """
    Dachau, Sachsenhausen, Mauthausen, Flossenbürg, Terezín, Theresienstadt, Chełmno, Lidice,
    Drancy, Marzabotto, Distomo, Kalavryta, Verdun, Somme, The Somme, Gallipoli, Gettysburg,
    Culloden, Hiroshima, Nagasaki, Halabja, Sharpeville, Mỹ Lai, Pearl Harbor, Aberfan, Beslan
    """.split(",")  # noqa: SIM905
)
BURIAL = Terms("""
    cemeter* cemetar* graveyard* grave+yard churchyard* kirkyard* burial* burying gravesite*
    necropol* nekropol* ossuar* ossuaire ossario osario catacomb* catacumb* katakomb* charnel
    cremator* krematori* columbari* mausol* mauzol* funerary funeral
    *friedhof* *gräber* *grabstätte* *grabmal* beinhaus gottesacker
    cimetière* cimiter* camposanto sacrario cementeri* cementiri* cemitério* cimitir*
    *begraafplaats* *kerkhof* ereveld *kyrkogård* *kirkegård* *gravlund* *begravningsplats*
    *hautausmaa* *kalmistu* kapinės cmentarz* hřbitov* cintorín* *temető* *sírkert*
    brāļu+kapi *kapsēta* *kirkjugarður hilerri* ċimiterju
    groblje grobišče pokopališče varreza* mezarlı* mezarlığı şehitli* reilig mynwent
    кладбищ* кладовищ* цвинтар* гробищ* гробље могила могилы могілкі мавзоле* некропол*
    νεκροταφείο κοιμητήριο *墓地* *霊園* *公墓* *陵园* *묘지* مقبرة בית+קברות בית+העלמין
    *墓园* *墓園* *陵園* *墳場* *현충원* گورستان قبرستان آرامگاه *कब्रिस्तान* *श्मशान* *สุสาน*
    nghĩa+trang makam pemakaman kuburan makaburi სასაფლაო* գերեզման* gravplads kapinių
    kirkut* sepolcreto *haudat plague+pit*
""")
REMEMBRANCE = Terms("""
    memorial* memoriál* cenotaph* cenotaf* kenotaph* remembrance in+memory+of to+the+memory+of
    the+fallen the+missing unknown+soldier unknown+warrior
    *gedenk* *mahnmal* *ehrenmal* *kriegerdenkmal* *gefallen* aux+morts déportation déportés
    soldat+inconnu caduti milite+ignoto caídos *oorlogsmonument* *herdenking* herinneringscentrum
    minnesmärke* minnesmerke* minnelund* minneslund* mindelund* muistomerkki
    pamięci poległ* męczeństwa památník* pamätník* emlékmű* emlékhely* spomen
    aos+mortos caiguts padlým padlých padlim palim monumentul+eroilor
    kritušajiem žuvusiems langenute*
    мемориал* меморіал* павшим погибшим загиблим загиналите палим μνημείο+πεσόντων
    *慰霊* *慰靈* *위령* *추모* *追悼* *戦没* *烈士* *殉難* *震災遺構* *平和祈念* *平和記念*
    pietní liệt+sĩ الشهداء الشهيد شهدا *शहीद* אנדרט*
    rimembranza lieu+de+mémoire lugar+de+memoria şehitler*
""")
# These say what a place is in its name or its kind. A description may mean something else.
SUFFERING = Terms("""
    tomb tombs tombeau* tomba tumba túmulo grób гробниц* slave slaves esclaves esclavos escravos
    battlefield* schlachtfeld* champ+de+bataille campo+de+batalla campo+di+battaglia pole+bitwy
    slagveld bojiště *古戦場* landing+beach* execution* *hinrichtung* *richtstätte* straceń kaźni
    martyrolog* famine hungersnot disaster* repression* репресс* репрес* ghetto getto getta гетто
    prison gaol cárcel carcere gevangenis
    *gefängnis więzienie тюрьма *刑務所* *监狱* *監獄* *형무소* trenches tranchée* trincee
    camp+de camp+des camp+du kamp obóz eternal+flame вечный+огонь вічний+вогонь
    nhà+tù penjara prigione prisión prisão věznice *börtön *vankila *fängelse *fengsel cezaevi سجن
    gallows gibbet szubienica residential+school de+la+memoria della+memoria da+memória
    *s+grave grave+of graves+of *engrab *ergrab *sgrab *elgrab *steingrab *gruft sépulture*
    sepultura* mogiła mogiły hrob hroby hrobka türbe* ضريح lăng+mộ *墓 *古墳 *古墳群 *首塚
    *皇陵 *왕릉 buchenwald manzanar ground+zero
""")
# These are graves or camps in a kind, but in a name they may be a wine or a stadium.
DOUBTFUL_IN_NAMES = Terms("grave graves grab crypt camp lager panteón")
# Something of everyday use that is only named in someone's memory, and a camp for holidays.
EVERYDAY = re.compile(
    r"memorial (stadium|arena|coliseum|hospital|library|school|college|university|airport"
    r"|theatre|theater|auditorium|bridge|highway|pool|playground)"
    r"|camp (site|ground|pitch)|(summer|holiday|base) camp|(great|greater) slave"
    r"|(gaol|prison) (hotel|hostel)|camp de (mar|golf|futbol)",
    re.IGNORECASE,
)


def mourning_words(place: Facts) -> list[str]:
    """Return the words that make it a place of remembrance."""
    name, kinds = EVERYDAY.sub("", place.name), EVERYDAY.sub("", place.kinds)
    title = f"{name} {kinds}"
    # Most old churches hold graves, and are churches first.
    opening = "" if HOUSES.occur_in(kinds) else EVERYDAY.sub("", opening_of(place.description))
    return [
        *([name] if fold(name) in TOWNS else []),
        *SITES.found_in(f"{title} {place.description}"),
        *SUFFERING.found_in(title),
        *DOUBTFUL_IN_NAMES.found_in(kinds),
        *BURIAL.found_in(f"{title} {opening}"),
        *REMEMBRANCE.found_in(f"{title} {opening}"),
        *ATROCITY.found_in(f"{title} {place.description}"),
    ]


def mentions_death(place: Facts) -> bool:
    """Is death spoken of, even if it is not what the place is for?"""
    text = " ".join(f"{one.name} {one.kinds} {one.description}" for one in place.versions)
    return any(terms.occur_in(text) for terms in (BURIAL, REMEMBRANCE, SUFFERING))
