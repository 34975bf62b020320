# The words of the selection language that stand for longer selections.
# The residue names are those of the PDB, AMBER, CHARMM, GROMACS and Martini.
protein: >-
  resname ALA ARG ASN ASP CYS GLN GLU GLY HIS ILE LEU LYS MET PHE PRO SER THR TRP TYR VAL
  [NC]ALA [NC]ARG [NC]ASN [NC]ASP [NC]CYS [NC]GLN [NC]GLU [NC]GLY [NC]HIS [NC]ILE
  [NC]LEU [NC]LYS [NC]MET [NC]PHE [NC]PRO [NC]SER [NC]THR [NC]TRP [NC]TYR [NC]VAL
  HI[DEP] [NC]HI[DEP] HS[DEP] HIS[12ABDEHP] CY[XM] [NC]CYX CYS[12H] ASH AS4 ASP[HP] ASN1 GLH GL4 GLU[HP] QLN PGLU
  LYN LSN LYS[HN] ARGN HYP CHYP MSE SEC SEP TPO PTR ORN DAB AIB NLN OLS OLT ACE NME NMA NAC NHE NH2
backbone: protein and name N CA C O BB
sidechain: protein and not (backbone or name H H[123] HN HT[123] HA HA[123] OXT OT[12] OC[12] O[12])
nucleic: >-
  resname [ACGTU] [ACGU][35N] [DR][ACGTU] [DR][ACGTU][35N] ADE CYT GUA THY URA
water: resname WAT HOH H2O OH2 SOL TIP TIP[345] TIP[345]P TP3 T[345]P T4E HO[45] SPC SPCE OPC OPC3 W SW TW WF PW
ion: >-
  resname ION LI NA K RB CS MG CA SR BA ZN CU CU1 FE FE2 MN NI CO CD F CL BR I IOD
  Li+ Na+ K+ Rb+ Cs+ F- Cl- Br- I- LI+ NA+ CL- MG2+ CA2+ ZN2+ CU1+ CU2+
  LIT SOD POT RUB CES CAL BAR ZN2 CD2 CLA
hydrogen: element H
noh: not hydrogen
