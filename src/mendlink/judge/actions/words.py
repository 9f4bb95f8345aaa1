"""The words by which addresses and link texts name an action, or only a way to read."""

import re

_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W_]+")


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# These are hardly ever the whole name of a page.
DESTRUCTIVE = _set(
    "delete del remove rm destroy erase wipe purge trash untrash discard drop truncate flush clear kill revert rollback"
    " undo undelete restore reset revoke ban unban suspend deactivate activate disable enable toggle approve unapprove"
    " reject publish unpublish unsubscribe subscribe unwatch unfollow unlink uninstall unlock unblock dismiss upvote"
    " downvote vote spam unspam cancel reopen restart reboot shutdown regenerate rebuild reindex resend impersonate"
    " löschen loeschen entfernen supprimer effacer eliminar borrar excluir apagar elimina cancella verwijder"
    " verwijderen usuń usun radera slet slett poista smazat törlés sil hapus удалить видалити 删除 刪除 削除 삭제"
)
# These also name pages of a manual or a shop, so they count beside a record's id.
CHANGING = _set(
    "edit update modify save create add new set change rename move copy clone duplicate merge import install upgrade"
    " archive unarchive close lock block hide unhide pin unpin watch follow like unlike star unstar favorite favourite"
    " flag mark accept decline deny confirm assign unassign promote demote complete done join leave send run execute"
    " start stop pause resume retry sync refresh deploy apply submit checkout buy pay refund invite patrol protect"
    " bearbeiten modifier editar modifica"
)
READING = _set(
    "view show read display open list index browse search details detail more info about overview summary preview print"
    " raw source download history revisions diff log recent page pages comments replies files attachments images"
    " photos posts articles topics issues members feed rss amp link permalink here next previous prev"
    " ansehen anzeigen öffnen mehr weiterlesen voir lire ouvrir ver leer más abrir vedi leggi bekijk lees подробнее"
)
ADMIN_AREAS = _set(
    "admin admins wp-admin administrator administration administracion adm backend backoffice manage cpanel"
    " controlpanel control-panel phpmyadmin sysadmin siteadmin moderate modcp admincp verwaltung"
)
# Below these folders a name is a page's title.
LIBRARIES = _set(
    "doc docs documentation manual guide guides handbook help kb faq howto how-to tutorial tutorials reference ref wiki"
    " blog news article articles tag tags category"
)


def words_in(name: str) -> list[str]:
    """`deleteUser`, `delete_user` and `Delete user` are the same two words."""
    return _WORD.findall(_CAMEL_CASE.sub(" ", name[:200]).lower())
