"""What a data folder remembers between runs, so that pasted calls keep working."""

import secrets
from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, ValidationError

from quotum.base.errors import Refused
from quotum.dev.folder import write_private

_FILE_NAME = "secrets.json"


class KeptSecrets(BaseModel):
    admin_key: str = ""
    service_key: str = ""
    stripe_webhook_secret: str = Field(default_factory=lambda: f"whsec_{secrets.token_hex(24)}")
    asaas_webhook_token: str = Field(default_factory=lambda: secrets.token_hex(24))
    encryption_key: str = Field(default_factory=lambda: secrets.token_hex(32))
    own_urls: set[str] = set()
    """The stores that this folder has run. A shell that loaded dev.env still names them."""

    @classmethod
    def load(cls, directory: Path) -> Self:
        path = directory / _FILE_NAME
        try:
            return cls.model_validate_json(path.read_bytes()) if path.exists() else cls()
        except ValidationError:
            raise Refused(
                "DAMAGED_DATA_FOLDER", f"{path} is damaged. Delete it to get new keys."
            ) from None

    def save(self, directory: Path) -> None:
        write_private(directory / _FILE_NAME, self.model_dump_json(indent=2))
