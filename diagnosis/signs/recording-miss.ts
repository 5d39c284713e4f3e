/** How the mock model's error begins where a recording has no reply. It shows in a capture from any side. */
export const RECORDING_MISS = "This request is not in the recording.";
/** The same for a server that it lacks. */
export const UNRECORDED_SERVER = "The recording has no server";
