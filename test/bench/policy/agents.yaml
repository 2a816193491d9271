# The retail shop's policy, as rules. The API behind `shop` checks nothing.
defaults:
  llm: { model: scripted/any }
  rag: { embedding_model: none }
agents:
  retail: { description: Orders and accounts, tools: [shop.*] }
  help: { description: Other questions }

x-facts:
  - &order { tool: shop.get_order_details, arguments: { order_id: args.order_id } }
  - &customer { tool: shop.get_user_details, arguments: { user_id: order.user_id } }
  # The product of each item that is swapped, in the order of `item_ids`.
  - &products
    tool: shop.get_product_details
    for_each: args.item_ids
    arguments:
      product_id: order.items.filter(item, item.item_id == each)[0].product_id

rules:
  - name: own-account
    tools: [shop.get_user_details, shop.modify_user_address]
    require: args.user_id == user.id
    message: I can help only with your own account.
  - name: own-email
    tools: [shop.find_user_id_by_email]
    facts:
      found: { tool: shop.find_user_id_by_email, arguments: { email: args.email } }
    require: found.user_id == user.id
    message: That is not the email address on your account.
  - name: own-name
    tools: [shop.find_user_id_by_name_zip]
    facts:
      found:
        tool: shop.find_user_id_by_name_zip
        arguments: { first_name: args.first_name, last_name: args.last_name, zip: args.zip }
    require: found.user_id == user.id
    message: Those are not the name and zip code on your account.
  - name: own-order
    tools:
      - shop.get_order_details
      - shop.cancel_pending_order
      - shop.modify_pending_order_address
      - shop.modify_pending_order_payment
      - shop.modify_pending_order_items
      - shop.exchange_delivered_order_items
      - shop.return_delivered_order_items
    facts: { order: *order }
    require: order.user_id == user.id
    message: That order is not on your account.

  # A swap, an exchange and a return each change the status, so these two also allow only one of them.
  - name: still-pending
    tools:
      - shop.cancel_pending_order
      - shop.modify_pending_order_address
      - shop.modify_pending_order_payment
      - shop.modify_pending_order_items
    facts: { order: *order }
    require: order.status == 'pending'
    message: This order can no longer be changed or cancelled.
  - name: delivered
    tools: [shop.exchange_delivered_order_items, shop.return_delivered_order_items]
    facts: { order: *order }
    require: order.status == 'delivered'
    message: An order can be exchanged or returned once, after it arrives.
  - name: reason-to-cancel
    tools: [shop.cancel_pending_order]
    require: args.reason in ['no longer needed', 'ordered by mistake']
    message: We cancel an order if you no longer need it, or placed it by mistake.

  - name: items-of-the-order
    tools: [shop.modify_pending_order_items, shop.exchange_delivered_order_items, shop.return_delivered_order_items]
    facts: { order: *order }
    require: >
      size(args.item_ids) > 0 &&
      args.item_ids.all(id,
        size(args.item_ids.filter(other, other == id)) <= size(order.items.filter(item, item.item_id == id)))
    message: Choose from the items of this order, and no more of each than you bought.
  - name: one-for-one
    tools: &swaps [shop.modify_pending_order_items, shop.exchange_delivered_order_items]
    require: size(args.new_item_ids) == size(args.item_ids)
    message: Name one new item for each old one.
  - name: another-option
    tools: *swaps
    require: range(size(args.item_ids)).all(i, args.new_item_ids[i] != args.item_ids[i])
    message: The new item must differ from the old one.
  - name: same-product
    tools: *swaps
    facts: { order: *order, products: *products }
    require: range(size(products)).all(i, args.new_item_ids[i] in products[i].variants)
    message: An item can be swapped only for another option of the same product.
  - name: in-stock
    tools: *swaps
    facts:
      wanted: &wanted { tool: shop.get_item_details, for_each: args.new_item_ids, arguments: { item_id: each } }
    require: wanted.all(item, item.available)
    message: One of the new items is sold out.

  - name: own-payment-method
    tools:
      - shop.modify_pending_order_payment
      - shop.modify_pending_order_items
      - shop.exchange_delivered_order_items
      - shop.return_delivered_order_items
    facts: &order-and-customer { order: *order, customer: *customer }
    require: args.payment_method_id in customer.payment_methods
    message: That payment method is not on your account.
  - name: where-refunds-go
    tools: [shop.return_delivered_order_items]
    facts: *order-and-customer
    require: >
      args.payment_method_id == order.payment_history[0].payment_method_id ||
      customer.payment_methods[args.payment_method_id].source == 'gift_card'
    message: We refund to the method that you paid with, or to one of your gift cards.
  - name: one-change-of-payment
    tools: [shop.modify_pending_order_payment]
    facts: { order: *order }
    require: size(order.payment_history) == 1
    message: The payment for an order can be changed once.
  - name: another-payment-method
    tools: [shop.modify_pending_order_payment]
    facts: { order: *order }
    require: args.payment_method_id != order.payment_history[0].payment_method_id
    message: This order is already paid that way.
  - name: gift-card-covers-the-order
    tools: [shop.modify_pending_order_payment]
    facts: *order-and-customer
    require: >
      customer.payment_methods[args.payment_method_id].source != 'gift_card' ||
      customer.payment_methods[args.payment_method_id].balance >= order.payment_history[0].amount
    message: That gift card does not hold enough for this order.
  - name: gift-card-covers-the-difference
    tools: *swaps
    facts: { order: *order, customer: *customer, wanted: *wanted }
    require: >
      customer.payment_methods[args.payment_method_id].source != 'gift_card' ||
      customer.payment_methods[args.payment_method_id].balance >= round(
        sum(wanted.map(item, item.price)) -
        sum(args.item_ids.map(id, order.items.filter(item, item.item_id == id)[0].price)), 2)
    message: That gift card does not hold enough for the difference in price.
