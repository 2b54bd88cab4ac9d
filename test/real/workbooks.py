"""Writes workbooks as Excel would into the folder given, with XlsxWriter."""
import sys
import xlsxwriter

with xlsxwriter.Workbook(f"{sys.argv[1]}/orders.xlsx") as book:
    money = book.add_format({"num_format": "#,##0.00", "bold": True, "bg_color": "#FFFF00"})
    sheet = book.add_worksheet("Orders")
    sheet.add_table("A1:D5", {
        "name": "Orders",
        "total_row": True,
        "data": [["cod", 4, 2.5], ["hake", 2, 3], ["cod", 1, 8]],
        "columns": [
            {"header": "fish", "total_string": "Total"},
            {"header": "kg"},
            {"header": "unit price", "format": money},
            {"header": "due", "formula": "=Orders[[#This Row],[kg]]*Orders[[#This Row],[unit price]]", "total_function": "sum", "format": money},
        ],
    })
    sheet.write_comment("A2", "Landed late")
    sheet.data_validation("B2:B9", {"validate": "decimal", "criteria": ">", "value": 0})
    sheet.conditional_format("B2:B9", {"type": "data_bar"})
    sheet.merge_range("F1:G1", "Week 9", money)
    chart = book.add_chart({"type": "column"})
    chart.add_series({"values": "=Orders!$B$2:$B$4"})
    sheet.insert_chart("I2", chart)
    summary = book.add_worksheet("Sum up")
    book.define_name("Vat", "='Sum up'!$B$1")
    summary.write_row("A1", ["VAT", 0.23])
    summary.write_column("A2", ["=SUM(Orders[due])*(1+Vat)", '=SUMIF(Orders[fish],"cod",Orders[kg])'])
    summary.write_array_formula("C1:C3", "{=Orders!B2:B4*2}")

with xlsxwriter.Workbook(f"{sys.argv[1]}/mac.xlsx", {"date_1904": True}) as book:
    book.add_worksheet().write_row("A1", [1, '=TEXT(EDATE(A1,1),"yyyy-mm-dd")', "=WEEKDAY(A1)"])
