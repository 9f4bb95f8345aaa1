"""Watching sites over time: sweeps, the schedule, notifications and the cluster.

The command line, the dashboard and the middleware all begin with `service.Service(settings)`.

To read, take a connection with `service.reading()` and pass it to a function of `store.queries`. The rows are the
classes of `store.records`.

To change anything, call `sites`, `decisions`, `ingest.pushing`, `sweeps.queue_sweep` or `notify.channels`. These block,
make their own transactions, and raise `MendlinkError` with a message fit to be shown: `service.NotFound` if the thing
is not there, and `service.StoreError` if the database is at fault. Roles are the caller's job.

`worker.work(service, stop)` does all that happens in the background.
"""
