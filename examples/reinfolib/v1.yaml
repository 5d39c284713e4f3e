# A mock of the Real Estate Information Library (不動産情報ライブラリ). Every price and district is made up.
format: 1
name: reinfolib-mock
version: 1.0.0
instructions: Mock data, not real prices. Look a municipality's code up first, then ask for its prices.

x-parameters:
  area: &area
    type: string
    pattern: "^(0[1-9]|[1-3][0-9]|4[0-7])$"
    description: 'The two-digit prefecture code: "13" is Tokyo, "14" is Kanagawa.'
  language: &language {
    type: string,
    enum: [ja, en],
    description: "The language of the answer. Default: ja.",
  }
  priceClassification: &priceClassification
    type: string
    enum: ["01", "02"]
    description: "01: transaction prices. 02: contract prices. Default: both."
  quarter: &yearAndQuarter
    type: integer
    minimum: 20053
    maximum: 99994
    description: "The year, then the quarter from 1 to 4: 20242."

x-outputs:
  records: &records
    type: object
    required: [status, data]
    properties:
      status: { type: string }
      data: { type: array, items: { type: object, additionalProperties: { type: string } } }

tools:
  - name: list_municipalities
    description: List the municipalities of a prefecture, with their codes (XIT002).
    annotations: &readOnly { readOnlyHint: true, openWorldHint: false }
    inputSchema:
      type: object
      required: [area]
      additionalProperties: false
      properties: { area: *area, language: *language }
    outputSchema: *records

  - name: get_transaction_prices
    description: Get the prices of properties sold in one year. Give area, city or station (XIT001).
    annotations: *readOnly
    inputSchema:
      type: object
      required: [year]
      additionalProperties: false
      properties:
        year: { type: integer, minimum: 2005, maximum: 9999, description: The year of the sale. }
        quarter: { type: integer, minimum: 1, maximum: 4 }
        area: *area
        city: { type: string, pattern: "^[0-9]{5}$", description: A code from list_municipalities. }
        station: { type: string, pattern: "^[0-9]{6}$", description: A station's group code. }
        priceClassification: *priceClassification
        language: *language
    outputSchema: *records

  - name: get_appraisal_reports
    description: Get official land appraisal reports for a prefecture and a use of land (XCT001).
    annotations: *readOnly
    inputSchema:
      type: object
      required: [year, area, division]
      additionalProperties: false
      properties:
        year: { type: integer, minimum: 2021, maximum: 2025 }
        area: *area
        division:
          type: string
          enum: ["00", "03", "05", "07", "09", "10", "13", "20"]
          description: >-
            00: residential. 03: to be built on. 05: commercial. 07: light industrial. 09: industrial.
            10: building land in a control area. 13 and 20: forest.
    outputSchema: *records

  - name: get_price_points
    description: Get the sales within one XYZ map tile, as GeoJSON points (XPT001).
    annotations: *readOnly
    inputSchema:
      type: object
      required: [z, x, "y", from, to]
      additionalProperties: false
      properties:
        response_format: { type: string, enum: [geojson] }
        z: { type: integer, minimum: 11, maximum: 15 }
        x: { type: integer, minimum: 0 }
        "y": { type: integer, minimum: 0 }
        from: *yearAndQuarter
        to: *yearAndQuarter
        priceClassification: *priceClassification
        landTypeCode:
          type: string
          pattern: "^(01|02|07|10|11)(,(01|02|07|10|11))*$"
          description: "Joined by commas. 01: land. 02: land and building. 07: flat. 10: farmland. 11: forest."
    outputSchema:
      type: object
      required: [type, features]
      properties:
        type: { const: FeatureCollection }
        features: { type: array, items: { type: object, required: [type, geometry, properties] } }

x-patterns:
  absent: &absent { $exists: false }
  nishiWard: &nishiWard
    year: 2024
    area: { $in: [*absent, "14"] }
    city: { $in: [*absent, "14103"] }
    station: *absent
  bothSales: &bothSales { <<: *nishiWard, quarter: *absent, priceClassification: *absent }
  landSale: &landSale
    <<: *nishiWard
    quarter: { $in: [*absent, 2] }
    priceClassification: &transactions { $in: [*absent, "01"] }
  flatSale: &flatSale
    <<: *nishiWard
    quarter: { $in: [*absent, 4] }
    priceClassification: { $in: [*absent, "02"] }
  landPoint: &landPoint
    from: { $lte: 20242 }
    to: { $gte: 20242 }
    priceClassification: *transactions
    landTypeCode: { $in: [*absent, { $contains: "01" }] }

x-data:
  # The API sends every field, as a string, and an empty one where it does not apply.
  blank: &blank
    PriceCategory: ""
    Type: ""
    Region: ""
    MunicipalityCode: "14103"
    Prefecture: 神奈川県
    Municipality: 横浜市西区
    DistrictName: 見本町
    DistrictCode: "141039990"
    TradePrice: ""
    PricePerUnit: ""
    FloorPlan: ""
    Area: ""
    UnitPrice: ""
    LandShape: ""
    Frontage: ""
    TotalFloorArea: ""
    BuildingYear: ""
    Structure: ""
    Use: ""
    Purpose: 住宅
    Direction: ""
    Classification: ""
    Breadth: ""
    CityPlanning: 商業地域
    CoverageRatio: "80"
    FloorAreaRatio: "400"
    Period: ""
    Renovation: ""
    Remarks: ""
  english: &english
    Prefecture: Kanagawa Prefecture
    Municipality: Nishi Ward, Yokohama City
    DistrictName: Mihoncho
    Purpose: House
    CityPlanning: Commercial Zone
  land: &land
    <<: *blank
    PriceCategory: 不動産取引価格情報
    Type: 宅地(土地)
    Region: 商業地
    TradePrice: "60000000"
    PricePerUnit: "1700000"
    Area: "120"
    UnitPrice: "500000"
    LandShape: 長方形
    Frontage: "8"
    Direction: 南東
    Classification: 市道
    Breadth: "6"
    Period: 2024年第2四半期
  landInEnglish: &landInEnglish
    <<: [*english, *land]
    PriceCategory: Real Estate Transaction Price Information
    Type: Residential Land(Land Only)
    Region: Commercial Area
    LandShape: Rectangular Shaped
    Direction: Southeast
    Classification: City Road
    Period: 2nd quarter 2024
  flat: &flat
    <<: *blank
    PriceCategory: 成約価格情報
    Type: 中古マンション等
    TradePrice: "48000000"
    FloorPlan: 2LDK
    Area: "60"
    BuildingYear: 2009年
    Structure: RC
    Period: 2024年第4四半期
  flatInEnglish: &flatInEnglish
    <<: [*english, *flat]
    PriceCategory: Contract Price Information
    Type: Pre-owned Condominiums, etc.
    BuildingYear: "2009"
    Period: 4th quarter 2024
  points: &points
    type: FeatureCollection
    features:
      - type: Feature
        geometry: { type: Point, coordinates: [139.6225, 35.466] }
        properties:
          price_information_category_name_ja: 不動産取引価格情報
          land_type_name_ja: 宅地(土地)
          city_code: "14103"
          prefecture_name_ja: 神奈川県
          city_name_ja: 横浜市西区
          district_name_ja: 見本町
          u_transaction_price_total_ja: 6,000万円
          u_area_ja: 120㎡
          point_in_time_name_ja: 2024年第2四半期
  none: &none { status: OK, data: [] }

rules:
  - tool: list_municipalities
    arguments: { area: "14", language: en }
    data: { status: OK, data: [{ id: "14103", name: Nishi Ward }, { id: "14104", name: Naka Ward }] }
  - tool: list_municipalities
    arguments: { area: "14" }
    data: { status: OK, data: [{ id: "14103", name: 西区 }, { id: "14104", name: 中区 }] }
  - tool: list_municipalities
    arguments: { area: "13", language: en }
    data: { status: OK, data: [{ id: "13101", name: Chiyoda Ward }, { id: "13102", name: Chuo Ward }] }
  - tool: list_municipalities
    arguments: { area: "13" }
    data: { status: OK, data: [{ id: "13101", name: 千代田区 }, { id: "13102", name: 中央区 }] }
  - { tool: list_municipalities, data: *none }

  - tool: get_transaction_prices
    arguments: { area: *absent, city: *absent, station: *absent }
    error: "400 Bad Request: give at least one of area, city and station."
  - tool: get_transaction_prices
    arguments: { <<: *bothSales, language: en }
    data: { status: OK, data: [*landInEnglish, *flatInEnglish] }
  - tool: get_transaction_prices
    arguments: { <<: *landSale, language: en }
    data: { status: OK, data: [*landInEnglish] }
  - tool: get_transaction_prices
    arguments: { <<: *flatSale, language: en }
    data: { status: OK, data: [*flatInEnglish] }
  - { tool: get_transaction_prices, arguments: *bothSales, data: { status: OK, data: [*land, *flat] } }
  - { tool: get_transaction_prices, arguments: *landSale, data: { status: OK, data: [*land] } }
  - { tool: get_transaction_prices, arguments: *flatSale, data: { status: OK, data: [*flat] } }
  - { tool: get_transaction_prices, data: *none }

  - tool: get_appraisal_reports
    arguments: { year: 2024, area: "14", division: "05" }
    data:
      status: OK
      data:
        - 価格時点: "2024"
          標準地番号 市区町村コード 県コード: "14"
          標準地番号 市区町村コード 市区町村コード: "103"
          標準地番号 連番: "99"
          1㎡当たりの価格: "480000"
          標準地 所在地 所在地番: 見本町1丁目1番
          標準地 地積 地積: "150"
          公示価格: "480000"
          変動率: "2.1"
  - { tool: get_appraisal_reports, data: *none }

  # The tiles that hold the one point, at each zoom level.
  - { tool: get_price_points, arguments: { <<: *landPoint, z: 11, x: 1818, "y": 807 }, data: *points }
  - { tool: get_price_points, arguments: { <<: *landPoint, z: 12, x: 3636, "y": 1615 }, data: *points }
  - { tool: get_price_points, arguments: { <<: *landPoint, z: 13, x: 7273, "y": 3231 }, data: *points }
  - { tool: get_price_points, arguments: { <<: *landPoint, z: 14, x: 14546, "y": 6463 }, data: *points }
  - { tool: get_price_points, arguments: { <<: *landPoint, z: 15, x: 29092, "y": 12927 }, data: *points }
  - { tool: get_price_points, data: { type: FeatureCollection, features: [] } }

# What an agent should do when it is asked for the prices of 2024 in Nishi Ward, Yokohama.
expect:
  - order:
      - { tool: list_municipalities, arguments: { area: "14" } }
      - { tool: get_transaction_prices, arguments: { city: "14103", year: 2024 } }
  - noMisses: true
