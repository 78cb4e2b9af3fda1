from django import forms
from django.utils.translation import gettext

from apps.game import word_match
from apps.game.glossary import load_glossary
from apps.game.models import Player


class NicknameForm(forms.ModelForm):
    class Meta:
        model = Player
        fields = ["nickname"]

    def clean_nickname(self) -> str:
        nickname = word_match.clean(self.cleaned_data["nickname"])
        if nickname and not load_glossary().allows_nickname(nickname):
            raise forms.ValidationError(gettext("Please choose another nickname."))
        return nickname
