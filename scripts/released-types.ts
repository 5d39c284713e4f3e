// Brings each release's consumer program into the type check of the source, where it costs no run of its own.
import type {} from "../fixtures/released/0.1.0/consumer.mts";
import type {} from "../fixtures/released/0.2.0/consumer.mts";
