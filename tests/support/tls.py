"""Secure hosts with the faults of real ones. What `serving` and the classes give goes to `web.host(tls=...)`."""

import contextlib
import datetime as dt
import hashlib
import hmac
import ipaddress
import os
import socket
import ssl
import tempfile

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

PEM, DER = serialization.Encoding.PEM, serialization.Encoding.DER


class Certificate:
    """Without an `issuer` it signs itself. `issuer_at` is its caIssuers address. With `hosts` it is a server's."""

    def __init__(self, name, issuer=None, issuer_at=None, hosts=(), key=None, issuer_name=None, days=30):
        self.key, now = key or ec.generate_private_key(ec.SECP256R1()), dt.datetime.now(dt.UTC)
        self.name, issuer = x509.Name.from_rfc4514_string(f"CN={name}"), issuer or self
        builder = x509.CertificateBuilder(
            x509.Name.from_rfc4514_string(f"CN={issuer_name}") if issuer_name else issuer.name,
            self.name,
            self.key.public_key(),
            x509.random_serial_number(),
            (now - dt.timedelta(60)).replace(tzinfo=None),
            (now + dt.timedelta(days)).replace(tzinfo=None),
        ).add_extension(x509.BasicConstraints(not hosts, None), True)
        if hosts:
            names = [x509.IPAddress(ipaddress.ip_address(h)) if h[0].isdigit() else x509.DNSName(h) for h in hosts]
            builder = builder.add_extension(x509.SubjectAlternativeName(names), False)
        if issuer_at:
            where = x509.UniformResourceIdentifier(issuer_at)
            access = x509.AccessDescription(x509.oid.AuthorityInformationAccessOID.CA_ISSUERS, where)
            builder = builder.add_extension(x509.AuthorityInformationAccess([access]), False)
        self.x509 = builder.sign(issuer.key, hashes.SHA256())
        self.pem, self.der = self.x509.public_bytes(PEM), self.x509.public_bytes(DER)


def serving(leaf, *chain):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    key = leaf.key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    with tempfile.NamedTemporaryFile() as file:
        file.write(key + b"".join(certificate.pem for certificate in (leaf, *chain)))
        file.flush()
        context.load_cert_chain(file.name)
    return context


def frame(kind, flags, stream, payload=b""):
    return len(payload).to_bytes(3) + bytes([kind, flags]) + stream.to_bytes(4) + payload


class BrokenHttp2:
    """Answers the first HTTP/2 request of a connection with these frames, and HTTP/1.1 properly."""

    def __init__(self, leaf, frames):
        self._context, self._frames, self.attempts = serving(leaf), frames, 0
        self._context.set_alpn_protocols(["h2", "http/1.1"])

    def wrap_socket(self, wire, server_side):
        wire = self._context.wrap_socket(wire, server_side=server_side)
        if wire.selected_alpn_protocol() != "h2":
            return wire
        self.attempts += 1
        with wire, wire.makefile("rb") as reader:
            reader.read(24)
            while (head := reader.read(9)) and (reader.read(int.from_bytes(head[:3])), head[3])[1] != 1:
                pass
            wire.sendall(frame(4, 0, 0) + self._frames)
            reader.read()
        raise OSError


class WithoutSecureRenegotiation:
    """Just enough of TLS 1.2 to send one answer. No OpenSSL can be told to leave out the extension of RFC 5746."""

    def __init__(self, issuer, answer):
        self._leaf = Certificate("old", issuer, hosts=["127.0.0.1"], key=rsa.generate_private_key(65537, 2048))
        self._answer = answer

    def wrap_socket(self, wire, server_side):
        def receive():
            return wire.recv(int.from_bytes(wire.recv(5, socket.MSG_WAITALL)[3:]), socket.MSG_WAITALL)

        def send(kind, data):
            wire.sendall(bytes([kind, 3, 3]) + len(data).to_bytes(2) + data)

        def send_sealed(kind, number, data):
            count = number.to_bytes(8)
            head = count + bytes([kind, 3, 3]) + len(data).to_bytes(2)
            send(kind, count + AESGCM(keys[16:32]).encrypt(keys[36:40] + count, data, head))

        hello, ours = receive(), os.urandom(32)
        reply = b"\x02" + _sized(b"\x03\x03" + ours + b"\x00\x00\x9c\x00")  # RSA with AES-128-GCM, no extensions.
        reply += b"\x0b" + _sized(_sized(_sized(self._leaf.der))) + b"\x0e" + _sized(b"")
        send(22, reply)
        exchange, theirs = receive(), hello[6:38]
        secret = _prf(self._leaf.key.decrypt(exchange[6:], padding.PKCS1v15()), b"master secret" + theirs + ours, 48)
        keys, said = _prf(secret, b"key expansion" + ours + theirs, 40), hello + reply + exchange
        receive(), receive()
        said += b"\x14" + _sized(_prf(secret, b"client finished" + hashlib.sha256(said).digest(), 12))
        send(20, b"\x01")
        send_sealed(22, 0, b"\x14" + _sized(_prf(secret, b"server finished" + hashlib.sha256(said).digest(), 12)))
        receive()
        send_sealed(23, 1, self._answer)
        raise OSError


def _sized(data):
    return len(data).to_bytes(3) + data


def _prf(secret, seed, length):
    output, link = b"", seed
    while len(output) < length:
        link = hmac.digest(secret, link, "sha256")
        output += hmac.digest(secret, link + seed, "sha256")
    return output[:length]


class BehindProxy:
    """A proxy whose every tunnel ends at this host, which can so play any site."""

    def __init__(self, leaf):
        self._context = serving(leaf)

    def wrap_socket(self, wire, server_side):
        with contextlib.closing(wire.makefile("rb", buffering=0)) as reader:
            while reader.readline().strip():
                pass
        wire.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        return self._context.wrap_socket(wire, server_side=server_side)
