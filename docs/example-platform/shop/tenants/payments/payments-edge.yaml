# This file gives the tenant this app, with the default settings.
