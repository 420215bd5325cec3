; Two parcels go east. The shortest plan takes the long road from the mill straight to the
; airport; the cheapest, at 42, goes through the market.
(define (problem two-cities)
  (:domain logistics)
  (:objects
    mill market harbour - place
    west-airport east-airport - airport
    flour letter - parcel
    west-truck east-truck - truck
    jet - plane)
  (:init
    (at flour mill) (at letter west-airport)
    (at west-truck mill) (at east-truck east-airport) (at jet west-airport)

    (road mill market)          (= (road-length mill market) 3)
    (road market mill)          (= (road-length market mill) 3)
    (road market west-airport)  (= (road-length market west-airport) 4)
    (road west-airport market)  (= (road-length west-airport market) 4)
    (road mill west-airport)    (= (road-length mill west-airport) 12)
    (road west-airport mill)    (= (road-length west-airport mill) 12)
    (road east-airport harbour) (= (road-length east-airport harbour) 7)
    (road harbour east-airport) (= (road-length harbour east-airport) 7)

    (= (total-cost) 0))
  (:goal (and (at flour harbour) (at letter east-airport)))
  (:metric minimize (total-cost)))
