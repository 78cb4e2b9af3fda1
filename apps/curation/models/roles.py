from django.contrib.auth.models import Group
from django.db import models


class ReadyGroup(models.Model):
    """What was installed for a role, so that nothing an administrator took away is put back."""

    role = models.CharField(max_length=20, primary_key=True)
    group = models.OneToOneField(Group, models.SET_NULL, null=True, related_name="+")
    granted = models.JSONField(default=list, help_text="Each permission is granted only once.")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.role
