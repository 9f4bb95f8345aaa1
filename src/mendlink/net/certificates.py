"""Reading strangers' certificates: where their issuers are published, and whether those lead to a trusted root."""

import contextlib
import warnings
from collections.abc import Iterable, Sequence
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from cryptography.utils import CryptographyDeprecationWarning
from cryptography.x509 import verification

MAX_CERTIFICATES = 16  # Of one file.

_LOADERS = (
    lambda data: [x509.load_der_x509_certificate(data)],
    x509.load_pem_x509_certificates,
    pkcs7.load_der_pkcs7_certificates,
    pkcs7.load_pem_pkcs7_certificates,
)


def parse(data: bytes) -> list[x509.Certificate]:
    """DER, PEM or PKCS#7, whatever media type it came with; nothing if it is none of them."""
    with warnings.catch_warnings(action="ignore", category=CryptographyDeprecationWarning):
        warnings.filterwarnings("ignore", "PKCS#7")
        for load in _LOADERS:
            with contextlib.suppress(Exception):  # Damaged input raises several types with no common base.
                return load(data)[:MAX_CERTIFICATES]
    return []


def issuer_urls(certificate: x509.Certificate) -> list[str]:
    """Its caIssuers addresses (RFC 5280, section 4.2.2.1)."""
    try:
        entries = certificate.extensions.get_extension_for_class(x509.AuthorityInformationAccess).value
    except Exception:  # It has none, or its extensions are damaged.
        return []
    return [
        entry.access_location.value
        for entry in entries
        if entry.access_method == x509.oid.AuthorityInformationAccessOID.CA_ISSUERS
        and isinstance(entry.access_location, x509.UniformResourceIdentifier)
    ]


class ChainBuilder:
    """Finds the way from a host's certificate to one of the trusted `roots`."""

    def __init__(self, roots: Iterable[bytes], host: str) -> None:
        self._store = verification.Store([root for text in roots for root in parse(text)])
        try:
            self._host: verification.Subject = x509.IPAddress(ip_address(host.strip("[]")))
        except ValueError:
            self._host = x509.DNSName(host.rstrip("."))

    def intermediates(self, leaf: x509.Certificate, candidates: Sequence[x509.Certificate]) -> bytes:
        """The candidates that lie on a valid path to a root, as PEM. A root that is not trusted lies on none."""
        # libcurl verifies the chain again. The default policies would refuse old roots that browsers accept.
        any_extension, either = verification.ExtensionPolicy.permit_all(), verification.Criticality.AGNOSTIC
        policy = (
            verification.PolicyBuilder()
            .store(self._store)
            .extension_policies(
                ca_policy=any_extension.require_present(x509.BasicConstraints, either, None),
                ee_policy=any_extension.require_present(x509.SubjectAlternativeName, either, None),
            )
        )
        try:
            path = policy.build_server_verifier(self._host).verify(leaf, list(candidates))
        except (verification.VerificationError, ValueError):
            return b""
        return b"".join(certificate.public_bytes(Encoding.PEM) for certificate in path[1:-1])
