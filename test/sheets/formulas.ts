// Formulas over a few rows, with the values that Excel's rules give. LibreOffice checks them in test/real.
export const INPUTS = [
  ['cod', 40, 46_085, true, '2', 'INV-204'],
  ['Hake', 2.5, 46_053, false, 'x'],
  ['ling', -7, 46_200],
  ['cod', 10, 46_085.75],
  [null, null, null],
  ['sole', 1.005, 45_000],
]

/** A formula and its value in JSON, on each line. */
const TABLE = `
-2^2+2^3^2 → 68
B1*5%-B5 → 2
E1+D1 → 3
F1+1 → "#VALUE!"
1/B5 → "#DIV/0!"
A5 → 0
Nothing → "#NAME?"
"a"&1/3&A5 → "a0.333333333333333"
0.1+0.2=0.3 → true
AND(A1="COD",A1<A2,A1>B1,A5="",A5=0,E1<>2) → true
SUM(A1:B6,E1,1) → 47.505
AVERAGE(B:B) → 9.301
AVERAGE(A1:A6) → "#DIV/0!"
MAX(B1:B6)&MIN(B1:B6)&MAX(A1:A2) → "40-70"
COUNT(A1:B6)&COUNTA(A1:B6)&COUNTBLANK(A1:A9) → "5104"
PRODUCT(B1:B3)+SUMSQ(B2:B3) → -644.75
MEDIAN(B1:B4)+LARGE(B1:B6,2)+SMALL(B1:B6,1) → 9.25
STDEV(2,4,6)+VAR.P(1,3)+STDEV.P(1,5)+VAR(1,3) → 7
PERCENTILE(B1:B4,0.5)+RANK(10,B1:B6)+RANK.EQ(10,B1:B6,1) → 12.25
ROUND(B6,2)&" "&ROUND(-2.5,0)&" "&ROUND(1250,-2)&" "&ROUND(1E-7,2) → "1.01 -3 1300 0"
ROUNDUP(0.1*3,1)&" "&ROUNDDOWN(4.35*100,0)&" "&TRUNC(-2.7)&" "&INT(-2.5) → "0.3 435 -2 -3"
CEILING(0.1*3,0.1)+FLOOR(7,2)+MROUND(8,3)+CEILING.MATH(2.1)+FLOOR.MATH(9,4) → 26.3
MOD(-4,2)&MOD(-3,2)&MOD(3,-2)&QUOTIENT(-7,2) → "01-1-3"
ABS(B3)+SIGN(B3)+POWER(2,3)+SQRT(9)+LN(EXP(1))+LOG(8,2)+LOG10(100) → 23
DEGREES(ATAN(1))+SIN(RADIANS(30))+COS(PI())+TAN(0) → 44.5
ROUND(PMT(0.05/12,60,10000),2) → -188.71
ROUND(FV(0.1,2,-100)+PV(0.1,1,0,-110)+NPV(0.1,110,121)+SLN(100,10,9),6) → 520
ROUND(IPMT(0.1,1,2,1000)+PPMT(0.1,1,1,1000)+NPER(0,-10,100),6) → -1090
SUMPRODUCT(--(A1:A6="cod"),B1:B6) → 50
SUMPRODUCT((MONTH(C1:C4)=3)*B1:B4) → 50
SUMPRODUCT(LEN(A1:A6))+SUM(IF(B1:B6>5,B1:B6)) → 68
SUBTOTAL(109,B1:B4)+SUBTOTAL(3,A1:A6) → 50.5
SUMIF(A:A,"COD",B:B)+SUMIF(B1:B6,"<0") → 43
SUMIF(A1:A6,"<>cod",B1:B6) → -3.495
SUMIFS(B1:B6,A1:A6,"c*",C1:C6,">"&C1) → 10
COUNTIF(A1:A6,"<>cod")&COUNTIF(A1:A6,"")&COUNTIF(A1:A6,"<>")&COUNTIF(A1:A6,"?ake") → "4151"
COUNTIFS(A1:A6,"cod",B1:B6,">=10")+SUM(COUNTIF(A1:A6,{"cod","ling"})) → 5
AVERAGEIF(A1:A6,"cod",B1:B6)+MAXIFS(B1:B6,A1:A6,"cod")+MINIFS(B1:B6,A1:A6,"cod")+AVERAGEIFS(B1:B6,B1:B6,">5") → 100
VLOOKUP("hake",A:B,2,FALSE)+VLOOKUP("l*",A1:B6,2,0) → -4.5
VLOOKUP("eel",A1:B6,2,FALSE) → "#N/A"
VLOOKUP(15,{0,"low";10,"mid";20,"high"},2)&HLOOKUP(40,B1:C2,2,FALSE)&LOOKUP(2,{1,2,3},{"a","b","c"}) → "mid2.5b"
INDEX(B1:B6,MATCH("ling",A1:A6,0))+INDEX(A1:C6,4,2)+SUM(INDEX(B1:C2,0,1))+SUM(B1:INDEX(B1:B6,2)) → 88
MATCH(1,(A1:A6="cod")*(B1:B6=10),0) → 4
XLOOKUP("ling",A1:A6,B1:B6)&XLOOKUP("eel",A1:A6,B1:B6,"none") → "-7none"
ROW(B3)&COLUMN(B3)&ROWS(A1:B6)&COLUMNS(A1:B6)&COLUMN() → "326211"
IF(A5="","",YEAR(A5))&IF(B1>1,"a")&IFS(B3>0,"b",TRUE,"c")&SWITCH(B1,1,"d",40,"e")&CHOOSE(2,"f","g") → "aceg"
IFERROR(1/0,"a")&IFNA(NA(),"b") → "ab"
IFNA(1/0,1) → "#DIV/0!"
OR(TRUE,1/0) → "#DIV/0!"
AND(XOR(D1:D2),NOT(D2),ISBLANK(A5),ISNUMBER(B1),ISTEXT(E1),ISERROR(1/0),ISNA(NA()),ISEVEN(B1),ISODD(B3)) → true
LET(kg,B1,kg*kg)+N(A1) → 1600
LEFT(A2,2)&RIGHT(A2,9)&MID(A2,2,2)&MID(A2,1,0)&LEN(B2) → "HaHakeak3"
UPPER(A1)&LOWER(A2)&PROPER("o'neil-ray")&TRIM("  a   b ") → "CODhakeO'Neil-Raya b"
SUBSTITUTE("aXa","a","b")&SUBSTITUTE("aXa","a","b",1)&REPLACE(A1,2,1,"--")&REPT("z",2) → "bXbbXac--dzz"
FIND("k",A2)&SEARCH("h?K",A2)&ISERROR(FIND("K",A2))*1&EXACT(A1,"COD")*1 → "3110"
CONCATENATE(A1,B2)&CONCAT(A1:B1)&TEXTJOIN("-",TRUE,A4:A6)&CHAR(65)&VALUE("1.5") → "cod2.5cod40cod-soleA1.5"
TEXT(B6,"0.00")&" "&TEXT(B2,"0")&" "&TEXT(1234.5,"#,##0.00")&" "&TEXT(0.125,"0%") → "1.01 3 1,234.50 13%"
TEXT(C4,"dd mmm yyyy hh:mm") → "04 Mar 2026 18:00"
YEAR(C1)&MONTH(C1)&DAY(C4)&WEEKDAY(C1)&WEEKDAY(C1,2) → "20263443"
DATE(2026,14,0)-DATE(2026,3,4) → 333
EDATE(C2,1)&" "&EOMONTH(C1,-1)&" "&DAYS(C1,C2) → "46081 46081 32"
DATEDIF(C6,C1,"m")&DATEDIF(C6,C1,"y") → "352"
NETWORKDAYS(C2,C1)&" "&NETWORKDAYS(C2,C1,C1)&" "&WORKDAY(C1,3) → "23 22 46090"
HOUR(C4)&MINUTE(C1+TIME(10,10,0))&SECOND(TIME(0,0,61)) → "18101"`

export const CASES = TABLE.trim()
  .split('\n')
  .map((line) => line.split(' → '))
  .map(([formula, value]) => [formula, JSON.parse(value)])

export const DOUBTS = [
  '"3/4/2026"+0',
  'IFERROR("1,5"*2,0)',
  '"é"<"f"',
  'LEN("😀")',
  'YEAR(A5)',
  'INT(4.35*100)',
  'VLOOKUP(5,B1:B4,1)',
  'COUNTIF(C1:C6,">1/1/2026")',
  'TEXT(B1,"[$-40C]mmmm")',
  'IFERROR(BESSELJ(1,1),0)',
  'RAND()',
  'SUM(A1:B2 B1:C2)',
  'B1:B2*2',
  'LAMBDA(x,x)(1)',
]
