"""A table with one item a row, headed by field names or their usual English and Portuguese words."""

import re

from catalog_core.files.columns import Vocabulary
from catalog_core.files.formats.base import Format
from catalog_core.files.table import Table
from catalog_core.files.values import fold

_NUMBERED_PICTURE = re.compile(r"(?:url)?(?:da)?(?:image|imagem|photo|foto|picture)(?:url)?(\d{1,3})(?:url)?")


class Plain(Format):
    name = "plain"
    key_roles = ("externalId", "sku")
    tag_separator = re.compile(r"[,;|\n]")
    vocabulary = Vocabulary(
        {
            "externalSystem": "externalSystem",
            "externalId": "externalId|ID|Item ID|Product ID|ID do produto|ID produto|ID externo|Identificador",
            "sku": "SKU|Código|Código SKU|Código do produto|Código produto|Cód|Cód produto|Code|Product code"
            "|Referência|Reference|Ref",
            "name": "Name|Nome|Product name|Nome do produto|Nome produto|Item name|Title|Título|Product title"
            "|Product|Produto",
            "description": "Description|Descrição|Product description|Descrição do produto|Descrição completa",
            "itemType": "itemType",
            "status": "Status|Situação|Active|Ativo|Published|Publicado",
            "price": "Price|Preço|Preço de venda|Preço venda|Selling price|Unit price|Retail price|Regular price"
            "|Preço unitário|Valor de venda|Valor unitário|Valor",
            "compareAtPrice": "compareAtPrice|List price|Original price|Preço de|Preço original|Preço comparativo",
            "cost": "Cost|Custo|Cost price|Unit cost|Preço de custo|Preço custo",
            "currency": "Currency|Moeda",
            "stock": "Stock|Estoque|Inventory|Stock quantity|Quantity|Quantidade|Quantidade em estoque|Qty|Qtd|Qtde"
            "|Saldo",
            "weight": "Weight|Peso|Net weight|Peso líquido|Gross weight|Peso bruto",
            "width": "Width|Largura",
            "height": "Height|Altura",
            "length": "Length|Comprimento|Depth|Profundidade",
            "barcode": "Barcode|GTIN|EAN|GTIN/EAN|EAN/GTIN|Código de barras|Cód barras|Cód de barras|EAN13|UPC|ISBN",
            **{field: field for field in ("gtin8", "gtin12", "gtin13", "gtin14", "ncm", "cest", "itemCode")},
            "mpn": "MPN|Manufacturer part number|Código do fabricante",
            "serviceCode": "serviceCode|Código de serviço|Código do serviço",
            "pricingModel": "pricingModel",
            "category": "Category|Categoria|Categories|Categorias|Product category|Categoria do produto",
            "brand": "Brand|Marca|Manufacturer|Fabricante|Vendor",
            "tags": "Tags|Tag|Etiquetas|Keywords|Palavras-chave",
            "groupId": "groupId|Item group ID|Parent ID|ID do grupo",
            "options": "Options|Opções",
            "media": "Media|Images|Imagens|Image|Imagem|Image URLs|Image URL|Image link|URL da imagem|URL imagem"
            "|URL das imagens|Link da imagem|Photos|Fotos|Photo|Foto|Pictures|Picture",
            "sourceUpdatedAt": "sourceUpdatedAt",
        }
    )

    def __init__(self, table: Table, currency: str | None) -> None:
        columns = table.columns
        at = columns.at
        # Many price lists call the name "Descrição".
        if "name" not in at and "description" in at and at["description"] not in columns.settled:
            at["name"] = at.pop("description")
            self.name_is_borrowed = True
        if "externalId" not in at and "sku" in at:
            at["externalId"] = at["sku"]
        free = [index for index in range(len(columns.header)) if index not in {*columns.settled, *at.values()}]
        numbered = {
            index: int(found[1])
            for index in free
            if (found := _NUMBERED_PICTURE.fullmatch(fold(columns.header[index])))
        }
        columns.media += sorted(numbered, key=numbered.__getitem__)
        super().__init__(table, currency)
        if unknown := [
            f'"{columns.names[index]}"' for index in free if index not in numbered and columns.header[index]
        ]:
            table.warnings.about_file(f"kept in metadata.source, unless --map gives a field: {', '.join(unknown)}")
