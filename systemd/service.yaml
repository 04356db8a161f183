# Settings for the blpd service. "man blpd.yaml" lists every key, and "systemctl reload blpd"
# applies a change.

# Under systemd, blpd.socket decides where the socket is.
socket: /run/blpd/blpd.sock
database: /var/lib/blpd/blpd.db

# Members of the group blpd can connect and score. Anything more takes a role, which goes to users
# or to @groups:
#roles.label: [fusion]
#roles.read: [fusion, '@officers']
#roles.admin: ['@maintainers']
