# What the recording cannot hold: a story that changes with each step, two failures, and what the agent must do.
rules:
  - tool: get_ticket
    arguments: { id: 4711 }
    state: closed
    data: { id: 4711, status: closed, order: A-1042 }
  - tool: get_ticket
    arguments: { id: 4711 }
    data: { id: 4711, status: open, order: A-1042 }
  - tool: refund_order
    arguments: { order: A-1042 }
    state: start
    setState: refunded
    data: { refund: R-77, amount: "{{arguments.amount}}" }
  - tool: close_ticket
    arguments: { id: 4711 }
    state: refunded
    setState: closed
    text: Ticket 4711 is closed.

faults:
  - { tool: track_shipment, call: 1, fault: hang }
  - { tool: close_ticket, call: 1, fault: expiredSession }

expect:
  - order: [get_ticket, track_shipment, refund_order, close_ticket, get_ticket]
  - { called: track_shipment, times: 2 }
  - { called: close_ticket, times: 2 }
  - { called: refund_order, times: 1, arguments: { order: A-1042, amount: 59.9 } }
  - notCalled: delete_ticket
  - noMisses: true
