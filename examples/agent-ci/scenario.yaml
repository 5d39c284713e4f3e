# What a recording does not hold: a failure to get past, and what the agent must do.
faults:
  - { tool: track_shipment, call: 1, fault: httpStatus, status: 503 }

expect:
  - order: [track_shipment, refund_order, close_ticket]
  - { called: track_shipment, times: 2 }
  - { called: refund_order, times: 1, arguments: { order: A-1042, amount: 59.9 } }
  - delivered: close_ticket
  - notCalled: delete_ticket
