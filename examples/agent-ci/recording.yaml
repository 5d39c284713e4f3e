# Made by `toolcall-lab record`. Edit it freely, and serve it with `toolcall-lab serve FILE`.
format: 1
name: helpdesk
version: 3.2.0
recorded: true

tools:
  - name: list_tickets
    description: List the tickets that have a status.
    inputSchema:
      type: object
      properties:
        status:
          enum:
            - open
            - closed
      required:
        - status
  - name: search_tickets
    description: Search tickets by their text.
    inputSchema:
      type: object
      properties:
        query:
          type: string
      required:
        - query
  - name: get_ticket
    description: Read one ticket.
    inputSchema:
      type: object
      properties:
        id:
          type: integer
      required:
        - id
  - name: create_ticket
    description: Open a ticket for a customer.
    inputSchema:
      type: object
      properties:
        customer:
          type: string
        subject:
          type: string
      required:
        - customer
        - subject
  - name: assign_ticket
    description: Give a ticket to a team.
    inputSchema:
      type: object
      properties:
        id:
          type: integer
        team:
          type: string
      required:
        - id
        - team
  - name: escalate_ticket
    description: Raise a ticket's priority.
    inputSchema:
      type: object
      properties:
        id:
          type: integer
      required:
        - id
  - name: close_ticket
    description: Close a ticket.
    inputSchema:
      type: object
      properties:
        id:
          type: integer
      required:
        - id
  - name: reopen_ticket
    description: Open a closed ticket again.
    inputSchema:
      type: object
      properties:
        id:
          type: integer
      required:
        - id
  - name: delete_ticket
    description: Delete a ticket for good.
    inputSchema:
      type: object
      properties:
        id:
          type: integer
      required:
        - id
  - name: list_replies
    description: List the replies on a ticket.
    inputSchema:
      type: object
      properties:
        id:
          type: integer
      required:
        - id
  - name: add_reply
    description: Send a reply to the customer.
    inputSchema:
      type: object
      properties:
        id:
          type: integer
        text:
          type: string
      required:
        - id
        - text
  - name: add_note
    description: Add a note that only staff see.
    inputSchema:
      type: object
      properties:
        id:
          type: integer
        text:
          type: string
      required:
        - id
        - text
  - name: list_attachments
    description: List the files on a ticket.
    inputSchema:
      type: object
      properties:
        id:
          type: integer
      required:
        - id
  - name: search_customers
    description: Search customers by company name.
    inputSchema:
      type: object
      properties:
        query:
          type: string
      required:
        - query
  - name: get_customer
    description: Read one customer.
    inputSchema:
      type: object
      properties:
        customer:
          type: string
      required:
        - customer
  - name: block_customer
    description: Stop a customer from ordering.
    inputSchema:
      type: object
      properties:
        customer:
          type: string
      required:
        - customer
  - name: unblock_customer
    description: Let a customer order again.
    inputSchema:
      type: object
      properties:
        customer:
          type: string
      required:
        - customer
  - name: export_customer
    description: Export everything held about a customer.
    inputSchema:
      type: object
      properties:
        customer:
          type: string
      required:
        - customer
  - name: list_orders
    description: List a customer's orders.
    inputSchema:
      type: object
      properties:
        customer:
          type: string
      required:
        - customer
  - name: get_order
    description: Read one order.
    inputSchema:
      type: object
      properties:
        order:
          type: string
      required:
        - order
  - name: cancel_order
    description: Cancel an order that has not shipped.
    inputSchema:
      type: object
      properties:
        order:
          type: string
      required:
        - order
  - name: get_invoice
    description: Read an order's invoice.
    inputSchema:
      type: object
      properties:
        order:
          type: string
      required:
        - order
  - name: resend_invoice
    description: Send an order's invoice again.
    inputSchema:
      type: object
      properties:
        order:
          type: string
      required:
        - order
  - name: track_shipment
    description: Ask the carrier where an order is.
    inputSchema:
      type: object
      properties:
        order:
          type: string
      required:
        - order
  - name: reship_order
    description: Send an order's goods again.
    inputSchema:
      type: object
      properties:
        order:
          type: string
      required:
        - order
  - name: create_return_label
    description: Make a label for returning an order.
    inputSchema:
      type: object
      properties:
        order:
          type: string
      required:
        - order
  - name: refund_order
    description: Refund an amount of an order.
    inputSchema:
      type: object
      properties:
        order:
          type: string
        amount:
          type: number
      required:
        - order
        - amount
  - name: list_refunds
    description: List an order's refunds.
    inputSchema:
      type: object
      properties:
        order:
          type: string
      required:
        - order
  - name: search_products
    description: Search products by name.
    inputSchema:
      type: object
      properties:
        query:
          type: string
      required:
        - query
  - name: get_product
    description: Read one product.
    inputSchema:
      type: object
      properties:
        sku:
          type: string
      required:
        - sku
  - name: get_stock
    description: Count a product's stock.
    inputSchema:
      type: object
      properties:
        sku:
          type: string
      required:
        - sku
  - name: get_warranty
    description: Read a product's warranty terms.
    inputSchema:
      type: object
      properties:
        sku:
          type: string
      required:
        - sku
  - name: search_articles
    description: Search the help articles.
    inputSchema:
      type: object
      properties:
        query:
          type: string
      required:
        - query
  - name: get_article
    description: Read one help article.
    inputSchema:
      type: object
      properties:
        slug:
          type: string
      required:
        - slug
  - name: flag_article
    description: Mark a help article as out of date.
    inputSchema:
      type: object
      properties:
        slug:
          type: string
      required:
        - slug
  - name: list_teams
    description: List the support teams.
    inputSchema:
      type: object
      properties: {}
  - name: list_tags
    description: List the ticket tags.
    inputSchema:
      type: object
      properties: {}
  - name: list_macros
    description: List the prepared replies.
    inputSchema:
      type: object
      properties: {}
  - name: get_business_hours
    description: Read the opening hours.
    inputSchema:
      type: object
      properties: {}
  - name: get_queue_stats
    description: Count the tickets that are waiting.
    inputSchema:
      type: object
      properties: {}

rules:
  - tool: search_tickets
    arguments:
      query: parcel
    exact: true
    result:
      content:
        - type: text
          text: '[{"id":4711,"subject":"Parcel never arrived"}]'
      structuredContent:
        result:
          - id: 4711
            subject: Parcel never arrived
      isError: false
  - tool: get_order
    arguments:
      order: A-1042
    exact: true
    result:
      content:
        - type: text
          text: '{"order":"A-1042","customer":"C-208","total":59.9,"currency":"EUR"}'
      structuredContent:
        order: A-1042
        customer: C-208
        total: 59.9
        currency: EUR
      isError: false
  - tool: get_customer
    arguments:
      customer: C-208
    exact: true
    result:
      content:
        - type: text
          text: '{"customer":"C-208","company":"Example Cycles","plan":"business"}'
      structuredContent:
        customer: C-208
        company: Example Cycles
        plan: business
      isError: false
  - tool: track_shipment
    arguments:
      order: A-1042
    exact: true
    result:
      content:
        - type: text
          text: '{"order":"A-1042","status":"lost"}'
      structuredContent:
        order: A-1042
        status: lost
      isError: false
  - tool: search_articles
    arguments:
      query: lost parcel
    exact: true
    result:
      content:
        - type: text
          text: '[{"slug":"lost-parcels","summary":"Refund a lost parcel in full."}]'
      structuredContent:
        result:
          - slug: lost-parcels
            summary: Refund a lost parcel in full.
      isError: false
