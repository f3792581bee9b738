"""An emulator that expires rows and objects as if it were DAYS_LATER."""

import os

from catalog_sync.local.emulator import main
from catalog_sync.local.expiry import DAY


def days_later(app, services):
    expire = services.expire
    services.expire = lambda now: expire(now + int(os.environ["DAYS_LATER"]) * DAY)
    return app


if __name__ == "__main__":
    main(days_later)
