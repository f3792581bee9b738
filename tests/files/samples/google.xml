<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:g="http://base.google.com/ns/1.0">
  <channel>
    <title>Kitchen shop</title>
    <item>
      <g:id>K-1</g:id>
      <title>Kettle</title>
      <description><![CDATA[Enamel]]></description>
      <link>https://shop.example.com/k</link>
      <g:availability>in stock</g:availability>
      <g:price>28.00 USD</g:price>
      <g:sale_price>24.50 USD</g:sale_price>
      <g:image_link>https://img.example.com/k.jpg</g:image_link>
      <g:additional_image_link>https://img.example.com/k2.jpg</g:additional_image_link>
      <g:additional_image_link>https://img.example.com/k3.jpg</g:additional_image_link>
      <g:item_group_id>K</g:item_group_id>
      <g:color>Green</g:color>
      <g:size>2 l</g:size>
      <g:shipping_weight>1.125 kg</g:shipping_weight>
      <g:product_type>Home &gt; Kitchen</g:product_type>
      <g:gtin>7891000315507</g:gtin>
      <g:quantity_to_sell_on_facebook>6</g:quantity_to_sell_on_facebook>
    </item>
    <item>
      <g:id>T-1</g:id>
      <title>Buy a tray</title>
      <g:title>Tray</g:title>
      <g:shipping><g:country>US</g:country><g:price>4.00 USD</g:price></g:shipping>
      <g:price>12.00 USD</g:price>
    </item>
  </channel>
</rss>
