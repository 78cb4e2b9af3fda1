from django.dispatch import Signal

# The process that ran `job` ended before the job did. Sent inside the transaction that frees it.
job_interrupted = Signal()
