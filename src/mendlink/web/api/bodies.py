"""The base classes and field types of request and response bodies."""

import datetime as dt
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from mendlink.store.records import datetime_of
from mendlink.watch.ingest.pushing import MAX_BODY


class RequestBody(BaseModel):
    """A request's body. A misspelt field is refused, and not passed over."""

    # Any limit on strings also makes pydantic refuse lone surrogates, which no database could store.
    model_config = ConfigDict(extra="forbid", str_max_length=MAX_BODY, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_first_unknown(cls, given: object) -> object:
        """pydantic would describe every one of them, which for a large body takes gigabytes."""
        known = cls.model_fields
        for key in given if isinstance(given, dict) else ():
            if key not in known:
                raise ValueError(f"there is no field {key[:100]!r}; it takes {', '.join(known)}")
        return given


class ResponseBody(BaseModel):
    """An answer. `model_validate` takes its fields from a record's attributes."""

    model_config = ConfigDict(from_attributes=True)


Time = Annotated[dt.datetime, BeforeValidator(lambda at: datetime_of(int(at)) if isinstance(at, int | float) else at)]
Id = Annotated[str, BeforeValidator(lambda key: key.hex() if isinstance(key, bytes) else key)]
