// That module shows the job's progress, and finishes loading only when the job has finished.
import "../jobs/refresh.js";

location.reload();
