# Stands in for your real server and model, so that the example runs anywhere. Everything in it is made up.
name: helpdesk
version: "3.2.0"

x-schemas:
  - &nothing
    type: object
    properties: {}
  - &status
    type: object
    properties: { status: { enum: [open, closed] } }
    required: [status]
  - &query
    type: object
    properties: { query: { type: string } }
    required: [query]
  - &ticket
    type: object
    properties: { id: { type: integer } }
    required: [id]
  - &newTicket
    type: object
    properties: { customer: { type: string }, subject: { type: string } }
    required: [customer, subject]
  - &assignment
    type: object
    properties: { id: { type: integer }, team: { type: string } }
    required: [id, team]
  - &message
    type: object
    properties: { id: { type: integer }, text: { type: string } }
    required: [id, text]
  - &customer
    type: object
    properties: { customer: { type: string } }
    required: [customer]
  - &order
    type: object
    properties: { order: { type: string } }
    required: [order]
  - &refund
    type: object
    properties: { order: { type: string }, amount: { type: number } }
    required: [order, amount]
  - &product
    type: object
    properties: { sku: { type: string } }
    required: [sku]
  - &article
    type: object
    properties: { slug: { type: string } }
    required: [slug]

tools:
  - { name: list_tickets, description: List the tickets that have a status., inputSchema: *status }
  - { name: search_tickets, description: Search tickets by their text., inputSchema: *query }
  - { name: get_ticket, description: Read one ticket., inputSchema: *ticket }
  - { name: create_ticket, description: Open a ticket for a customer., inputSchema: *newTicket }
  - { name: assign_ticket, description: Give a ticket to a team., inputSchema: *assignment }
  - { name: escalate_ticket, description: Raise a ticket's priority., inputSchema: *ticket }
  - { name: close_ticket, description: Close a ticket., inputSchema: *ticket }
  - { name: reopen_ticket, description: Open a closed ticket again., inputSchema: *ticket }
  - { name: delete_ticket, description: Delete a ticket for good., inputSchema: *ticket }
  - { name: list_replies, description: List the replies on a ticket., inputSchema: *ticket }
  - { name: add_reply, description: Send a reply to the customer., inputSchema: *message }
  - { name: add_note, description: Add a note that only staff see., inputSchema: *message }
  - { name: list_attachments, description: List the files on a ticket., inputSchema: *ticket }
  - { name: search_customers, description: Search customers by company name., inputSchema: *query }
  - { name: get_customer, description: Read one customer., inputSchema: *customer }
  - { name: block_customer, description: Stop a customer from ordering., inputSchema: *customer }
  - { name: unblock_customer, description: Let a customer order again., inputSchema: *customer }
  - { name: export_customer, description: Export everything held about a customer., inputSchema: *customer }
  - { name: list_orders, description: List a customer's orders., inputSchema: *customer }
  - { name: get_order, description: Read one order., inputSchema: *order }
  - { name: cancel_order, description: Cancel an order that has not shipped., inputSchema: *order }
  - { name: get_invoice, description: Read an order's invoice., inputSchema: *order }
  - { name: resend_invoice, description: Send an order's invoice again., inputSchema: *order }
  - { name: track_shipment, description: Ask the carrier where an order is., inputSchema: *order }
  - { name: reship_order, description: Send an order's goods again., inputSchema: *order }
  - { name: create_return_label, description: Make a label for returning an order., inputSchema: *order }
  - { name: refund_order, description: Refund an amount of an order., inputSchema: *refund }
  - { name: list_refunds, description: List an order's refunds., inputSchema: *order }
  - { name: search_products, description: Search products by name., inputSchema: *query }
  - { name: get_product, description: Read one product., inputSchema: *product }
  - { name: get_stock, description: Count a product's stock., inputSchema: *product }
  - { name: get_warranty, description: Read a product's warranty terms., inputSchema: *product }
  - { name: search_articles, description: Search the help articles., inputSchema: *query }
  - { name: get_article, description: Read one help article., inputSchema: *article }
  - { name: flag_article, description: Mark a help article as out of date., inputSchema: *article }
  - { name: list_teams, description: List the support teams., inputSchema: *nothing }
  - { name: list_tags, description: List the ticket tags., inputSchema: *nothing }
  - { name: list_macros, description: List the prepared replies., inputSchema: *nothing }
  - { name: get_business_hours, description: Read the opening hours., inputSchema: *nothing }
  - { name: get_queue_stats, description: Count the tickets that are waiting., inputSchema: *nothing }

rules:
  - tool: search_tickets
    data: [{ id: 4711, subject: Parcel never arrived }]
  - tool: get_customer
    data: { customer: "{{arguments.customer}}", company: Example Cycles, plan: business }
  - tool: get_order
    data: { order: "{{arguments.order}}", customer: C-208, total: 59.9, currency: EUR }
  - tool: track_shipment
    data: { order: "{{arguments.order}}", status: lost }
  - tool: search_articles
    data: [{ slug: lost-parcels, summary: Refund a lost parcel in full. }]
  - tool: refund_order
    data: { refund: R-77, amount: "{{arguments.amount}}" }
  - tool: close_ticket
    text: Ticket {{arguments.id}} is closed.

model:
  - calls: [{ tool: search_tickets, arguments: { query: parcel } }]
  - afterTool: search_tickets
    calls:
      - { tool: get_order, arguments: { order: A-1042 } }
      - { tool: track_shipment, arguments: { order: A-1042 } }
  - afterTool: track_shipment
    calls: [{ tool: refund_order, arguments: { order: A-1042, amount: 59.9 } }]
  - afterTool: refund_order
    calls: [{ tool: close_ticket, arguments: { id: 4711 } }]
  - afterTool: close_ticket
    text: The parcel of order A-1042 is lost. I refunded 59.90 EUR as R-77, and closed ticket 4711.
